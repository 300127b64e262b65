#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Attention.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Broadcasting.h"
#include "exchange/onnx/tracing/Layouts.h"

#include <algorithm>

namespace strata::onnx {
namespace {

/// The layout of a stack of matrices, without its leading axes of size 1.
Layout matrixLayout(const Dims& dims)
{
    Shape shape = asShape(dims);
    shape.erase(std::remove(shape.begin(), shape.end() - 2, 1), shape.end() - 2);
    return {plainView(dims), shape};
}

Dims withMatrix(Dims leading, std::int64_t rows, std::int64_t columns)
{
    leading.insert(leading.end(), {rows, columns});
    countOf(leading);
    return leading;
}

Flow swappedMatrices(Flow x)
{
    std::swap(x.view.end()[-2], x.view.back());
    return x;
}

/// The flows have equally many axes.
Flow productOfFlows(Steps& steps, const Flow& left, const Flow& right)
{
    const std::size_t rank = left.view.size();
    for (const std::size_t axis : {rank - 2, rank - 1}) {
        requireWithinSample(left, axis);
        requireWithinSample(right, axis);
    }
    const BatchPlace batch = commonBatch(left, right);
    const Dims one = dimsOf(left.view);
    const Dims other = dimsOf(right.view);
    if (std::equal(one.begin(), one.end() - 2, other.begin())) {
        if (const std::optional<Flow> y = asAttention(steps, left, right))
            return *y;
    }

    const Dims leading = broadcastDims({one.begin(), one.end() - 2}, {other.begin(), other.end() - 2});
    const std::int64_t rows = one.end()[-2];
    const std::int64_t inner = one.back();
    const std::int64_t columns = other.back();
    const bool isTransposed = !right.view.end()[-2].empty() && right.view.end()[-2].back().stride == 1;
    const int first = conformed(steps, left, matrixLayout(withMatrix(leading, rows, inner)));
    const int second = isTransposed
                           ? conformed(steps, swappedMatrices(right), matrixLayout(withMatrix(leading, columns, inner)))
                           : conformed(steps, right, matrixLayout(withMatrix(leading, inner, columns)));
    const int step = steps.add({first, second}, settingsOf("matmul").set("transpose", isTransposed));
    steps[step].operands = {left, right};
    return {step, plainView(withMatrix(leading, rows, columns)), batch};
}

/// The constant as [rows, columns], if it is one matrix.
std::optional<Array> soleMatrix(const Operand& x)
{
    if (!x.constant ||
        std::any_of(x.constant->dims.begin(), x.constant->dims.end() - 2, [](std::int64_t size) { return size != 1; }))
        return {};
    Array matrix = *x.constant;
    matrix.dims.erase(matrix.dims.begin(), matrix.dims.end() - 2);
    return matrix;
}

Operand matMul(Call& call)
{
    if (call.inputs.size() != 2)
        throw InputError("It does not have two inputs.");
    Steps& steps = call.steps;
    const MatrixProduct sizes = matrixProductOf(call);
    const Operand left = call.reshape(call.operand(0), sizes.left);
    const Operand right = call.reshape(call.operand(1), sizes.right);
    const std::size_t rank = sizes.left.size();
    if (const std::optional<Array> weight = soleMatrix(right))
        return call.reshape(denseAlong(steps, *left.flow, rank - 1, transposed(*weight, {1, 0})), sizes.output);
    if (const std::optional<Array> weight = soleMatrix(left))
        return call.reshape(denseAlong(steps, *right.flow, rank - 2, *weight), sizes.output);

    const auto asFlow = [&](const Operand& x, const Operand& partner) {
        return x.flow ? *x.flow : constantFlow(steps, sampleOf(*x.constant, *partner.flow), partner.flow->step);
    };
    const Flow first = asFlow(left, right);
    return call.reshape(productOfFlows(steps, first, asFlow(right, left)), sizes.output);
}

Operand gemm(Call& call)
{
    const Node& node = call.node;
    const auto times = [&](const Operand& x, float factor) {
        return factor == 1 ? x : call.run("Mul", {x, scalarArray(factor)});
    };
    if (call.dims(0).size() != 2 || call.dims(1).size() != 2)
        throw InputError("Its inputs are {} and {}, which are not both matrices.", formatDims(call.dims(0)),
                         formatDims(call.dims(1)));
    const Operand left = node.integer("transA") != 0 ? call.transpose(call.operand(0), {1, 0}) : call.operand(0);
    const Operand right = times(call.operand(1), node.get("alpha", 1.0F));
    const bool isTransposed = node.integer("transB") != 0;
    const Operand y = isTransposed && left.flow && right.constant
                          ? denseAlong(call.steps, *left.flow, 1, *right.constant)
                          : call.run("MatMul", {left, isTransposed ? call.transpose(right, {1, 0}) : right});
    return call.has(2) ? call.run("Add", {y, times(call.operand(2), node.get("beta", 1.0F))}) : y;
}

} // namespace

Tensor inChannelOrder(const Array& array, std::size_t along, const Axis& channels)
{
    const std::int64_t count = sizeOf(channels);
    if (along >= array.dims.size() || array.dims[along] != count || array.values.empty())
        throw InputError("Its tensor of {} does not fit an input with {} channels.", formatDims(array.dims), count);
    Tensor tensor = array.tensor();
    if (channels == plainAxis(count))
        return tensor;
    const std::int64_t cells = stridesOf(array.dims)[along];
    for (std::int64_t at = 0; at < std::ssize(array.values); ++at) {
        const std::int64_t channel = at / cells % count;
        tensor.values[at] = static_cast<float>(array.values[at + (indexOf(channels, channel) - channel) * cells]);
    }
    return tensor;
}

Flow denseAlong(Steps& steps, const Flow& x, std::size_t axis, const Array& weight, bool frozen)
{
    const Flow features = channelledInAnyOrder(steps, x, axis);
    const Settings settings = settingsOf("dense").set("units", weight.dims[0]).set("bias", false).set("frozen", frozen);
    Flow y =
        steps.through(features, settings, {{"weight", inChannelOrder(weight, 1, features.view[axis])}}, weight.origin);
    y.view = resized(features.view, axis, {weight.dims[0], 1});
    return y;
}

Operators productOperators()
{
    return {{"MatMul", matMul}, {"Gemm", gemm}};
}

} // namespace strata::onnx
