#include "exchange/onnx/folding/Folding.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Resampling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata::onnx {
namespace {

void requireQuick(std::int64_t values, std::int64_t termsOfEach)
{
    if (static_cast<double>(values) * static_cast<double>(termsOfEach) > 0x1p32)
        throw InputError("It takes more arithmetic on constants than any model needs.");
}

Array foldReduce(const Call& call)
{
    const std::string& op = call.node.op;
    const Reduction reduction = reductionOf(call);
    const Array& from = call.constant(0);
    requireModest(reduction.kept, from.values.size());
    const double start = op == "ReduceMax" ? -HUGE_VAL : op == "ReduceMin" ? HUGE_VAL : op == "ReduceProd" ? 1 : 0;
    Array result{reduction.output, std::vector(countOf(reduction.kept), start), from.whole};
    if (from.values.empty())
        return result;

    Array targets{reduction.kept, std::vector<double>(result.values.size())};
    std::iota(targets.values.begin(), targets.values.end(), 0.0);
    Dims strides = stridesOf(reduction.kept);
    for (const std::size_t axis : reduction.axes)
        strides[axis] = 0;
    const Dims places = strided(targets, from.dims, strides).integers();
    const double share =
        op == "ReduceMean" ? static_cast<double>(result.values.size()) / static_cast<double>(places.size()) : 1;
    for (std::size_t at = 0; at < places.size(); ++at) {
        double& total = result.values[places[at]];
        const double value = from.values[at];
        if (std::isinf(start))
            total = start < 0 ? std::max(total, value) : std::min(total, value);
        else
            total = start == 1 ? total * value : total + share * value;
    }
    return result;
}

Array foldCumSum(const Call& call)
{
    if (call.node.integer("exclusive") != 0 || call.node.integer("reverse") != 0)
        throw InputError("Strata takes this operator only forwards, and not exclusive.");
    Array result = call.constant(0);
    const std::int64_t axis = scalarArray(call.constant(1).number()).integers().front();
    const Around along = around(result.dims, axisAmong(axis, result.dims.size()));
    for (std::int64_t at = 0; at < std::ssize(result.values); ++at) {
        if (at / along.inner % along.size > 0)
            result.values[at] += result.values[at - along.inner];
    }
    return result;
}

Array foldMatMul(const Call& call)
{
    const MatrixProduct product = matrixProductOf(call);
    const auto stacked = [&](std::size_t input, const Dims& dims) {
        Array array = call.constant(input);
        array.dims = dims;
        Dims wanted = product.leading;
        wanted.insert(wanted.end(), {1, 1});
        return expanded(array, wanted).values;
    };
    requireModest(product.output, call.constant(0).values.size() + call.constant(1).values.size());
    const std::int64_t rows = product.left.end()[-2];
    const std::int64_t inner = product.left.back();
    const std::int64_t columns = product.right.back();
    requireQuick(countOf(product.output), inner);
    const std::vector<double> left = stacked(0, product.left);
    const std::vector<double> right = stacked(1, product.right);
    Array result{product.output, std::vector<double>(countOf(product.output)), call.constant(0).whole};
    for (std::int64_t at = 0; at < std::ssize(left); ++at) {
        const std::int64_t row = at / inner;
        const double* terms = right.data() + (row / rows * inner + at % inner) * columns;
        double* sums = result.values.data() + row * columns;
        for (std::int64_t column = 0; column < columns; ++column)
            sums[column] += left[at] * terms[column];
    }
    return result;
}

Array foldSoftmax(const Call& call)
{
    const Operand& x = call.operand(0);
    const Attributes over{{"axes", softmaxAxesOf(call)}};
    const Operand powers = call.run("Exp", {call.run("Sub", {x, call.run("ReduceMax", {x}, over)})});
    return *call.run("Div", {powers, call.run("ReduceSum", {powers}, over)}).constant;
}

Array foldResize(const Call& call)
{
    Array from = call.constant(0);
    for (const Resampling& resampling : resamplingsOf(call)) {
        Array result{.dims = from.dims};
        result.dims[resampling.axis] = std::ssize(resampling.taps);
        requireModest(result.dims, from.values.size());
        result.values.resize(countOf(result.dims));
        const Around along = around(result.dims, resampling.axis);
        for (std::int64_t item = 0; item < along.outer * along.size; ++item) {
            for (const auto& [place, weight] : resampling.taps[item % along.size]) {
                const std::int64_t first = (item / along.size * resampling.inputs + place) * along.inner;
                for (std::int64_t at = 0; at < along.inner; ++at)
                    result.values[item * along.inner + at] += weight * from.values[first + at];
            }
        }
        from = std::move(result);
    }
    return from;
}

} // namespace

Folds summingFolds()
{
    return {{"ReduceSum", foldReduce}, {"ReduceMean", foldReduce}, {"ReduceMax", foldReduce},
            {"ReduceMin", foldReduce}, {"ReduceProd", foldReduce}, {"CumSum", foldCumSum},
            {"MatMul", foldMatMul},    {"Softmax", foldSoftmax},   {"Resize", foldResize},
            {"Upsample", foldResize}};
}

} // namespace strata::onnx
