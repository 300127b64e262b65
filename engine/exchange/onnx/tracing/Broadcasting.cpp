#include "exchange/onnx/tracing/Broadcasting.h"

#include "exchange/onnx/tracing/Layouts.h"

#include <algorithm>
#include <cmath>

namespace strata::onnx {
namespace {

/// Weights must be finite. This does to a softmax what a mask of infinity does, and a sum of a few stays finite.
constexpr double maskedScore = 1e30;

/// How a smaller value fills a layout.
struct Spread {
    /// The layout's view, without the axes along which the value repeats.
    View kept;
    /// The shapes before and after "expand".
    Shape compact;
    Shape full;
};

Spread spreadOf(const Dims& dims, const Layout& layout)
{
    Spread spread{.kept = layout.view};
    View repeated(dims.size());
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis] == 1)
            std::swap(spread.kept[axis], repeated[axis]);
    }
    if (const std::optional<std::vector<int>> covered = coveredAxes(repeated, layout.shape)) {
        spread.compact = spread.full = layout.shape;
        for (const int axis : *covered)
            spread.compact[axis] = 1;
        return spread;
    }
    const Axis copies = inStoredOrder(repeated);
    Axis runs = inStoredOrder(spread.kept);
    runs.insert(runs.end(), copies.begin(), copies.end());
    std::ranges::sort(runs, std::greater(), &Run::stride);
    spread.compact = spread.full = asShape(sizesOfRuns(runs));
    for (const Run& copy : copies)
        spread.compact[std::ranges::find(runs, copy) - runs.begin()] = 1;
    return spread;
}

int spreadOut(Steps& steps, int step, const Spread& spread, const Shape& shape)
{
    if (spread.compact != spread.full)
        step = steps.add({step}, settingsOf("expand").set("shape", spread.full));
    return withShape(steps, step, shape);
}

/// A softmax of nothing but minus infinity is NaN, which no finite weight gives.
void requireSomeUnmasked(const Array& constant)
{
    const std::int64_t row = constant.dims.empty() ? 1 : constant.dims.back();
    for (auto first = constant.values.begin(); first != constant.values.end(); first += row) {
        if (std::all_of(first, first + row, [](double value) { return std::isinf(value); }))
            throw InputError("A whole row of its constant is infinite.");
    }
}

} // namespace

int conformed(Steps& steps, Flow x, const Layout& layout)
{
    const Spread spread = spreadOf(dimsOf(x.view), layout);
    if (!orderFor(x.view, spread.kept))
        x = storedAs(steps, x, {joined(x.view)});
    const int step = reordered(steps, x.step, *orderFor(x.view, spread.kept), spread.compact);
    return spreadOut(steps, step, spread, layout.shape);
}

int conformed(Steps& steps, const Array& constant, const Layout& layout, int beside)
{
    const Spread spread = spreadOf(constant.dims, layout);
    const Settings settings = settingsOf("constant").set("shape", spread.compact).set("frozen", isFixed(constant));
    const Tensors tensors{{"weight", {spread.compact, valuesAsStored(constant, spread.kept)}}};
    return spreadOut(steps, steps.add({beside}, settings, tensors), spread, layout.shape);
}

std::vector<float> valuesAsStored(const Array& constant, const View& view)
{
    requireSomeUnmasked(constant);
    const Axis order = *orderFor(plainView(constant.dims), view);
    Dims strides(order.size());
    std::ranges::transform(order, strides.begin(), &Run::stride);
    std::vector<float> values(constant.values.size());
    std::ranges::transform(strided(constant, sizesOfRuns(order), strides).values, values.begin(), [](double value) {
        return static_cast<float>(std::clamp(value, -maskedScore, maskedScore));
    });
    return values;
}

Flow constantFlow(Steps& steps, const Array& constant, int beside)
{
    if (constant.values.empty())
        throw InputError("One of its inputs is empty.");
    Layout layout{plainView(constant.dims), asShape(constant.dims)};
    std::erase(layout.shape, 1);
    if (layout.shape.empty())
        layout.shape = {1};
    return {conformed(steps, constant, layout, beside), layout.view};
}

bool isFixed(const Array& constant)
{
    const bool isWhole = std::ranges::all_of(constant.values, [](double value) { return value == std::trunc(value); });
    return !constant.learned || (isWhole && !constant.isAll(constant.values.front()));
}

Flow expanded(Steps& steps, const Flow& x, const Dims& sample)
{
    if (dimsOf(x.view) == sample)
        return x;
    if (countOf(sample) == 0)
        throw InputError("It would leave no values.");
    Layout layout{x.view, steps.shapeOf(x)};
    std::erase(layout.shape, 1);
    for (std::size_t axis = sample.size(); axis-- > 0;) {
        if (sample[axis] != sizeOf(x.view[axis])) {
            layout.view[axis] = plainAxis(sample[axis], elementCount(layout.shape));
            layout.shape.insert(layout.shape.begin(), static_cast<int>(sample[axis]));
        }
    }
    Flow y{conformed(steps, x, layout), layout.view, x.batch};
    steps[y.step].operands = {x, y};
    return y;
}

Flow beforeExpanding(Steps& steps, const Flow& x)
{
    const Step& step = steps[x.step];
    return step.kind == "expand" && !step.operands.empty() && step.operands.back() == x ? step.operands.front() : x;
}

Array sampleOf(Array constant, const Flow& x)
{
    constant.dims.insert(constant.dims.begin(), x.view.size() - constant.dims.size(), 1);
    if (x.batch.samples == 1 || constant.dims[x.batch.axis] == 1)
        return constant;
    const std::int64_t apart = x.batch.inner * stridesOf(constant.dims)[x.batch.axis];
    std::vector<double> values;
    for (std::int64_t at = 0; at < std::ssize(constant.values); ++at) {
        const std::int64_t sample = at / apart % x.batch.samples;
        if (sample == 0)
            values.push_back(constant.values[at]);
        else if (constant.values[at] != constant.values[at - sample * apart])
            throw InputError("Its constant differs between the samples of a batch, as no layer's does.");
    }
    constant.dims[x.batch.axis] /= x.batch.samples;
    constant.values = std::move(values);
    return constant;
}

BatchPlace commonBatch(const Flow& one, const Flow& other)
{
    const Flow& batched = one.batch.samples > 1 ? one : other;
    const Flow& second = one.batch.samples > 1 ? other : one;
    const bool isShared =
        second.batch.samples == 1 && (batched.batch.samples == 1 || second.view[batched.batch.axis].empty());
    if (!isShared && one.batch != other.batch)
        throw InputError("Its inputs, of {} and {}, do not have their samples in the same places.",
                         formatDims(one.dims()), formatDims(other.dims()));
    return batched.batch;
}

} // namespace strata::onnx
