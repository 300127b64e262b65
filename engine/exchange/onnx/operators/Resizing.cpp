#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Images.h"
#include "exchange/onnx/tracing/Layouts.h"
#include "exchange/onnx/tracing/Resampling.h"

#include <algorithm>

namespace strata::onnx {
namespace {

/// The settings with which "upsample" does the same, whatever the file calls it. The size is not set yet.
std::optional<Settings> upsampleFor(const std::vector<Resampling>& wanted)
{
    const std::vector<std::pair<std::string, std::string>> rules{
        {"nearest", "asymmetric"}, {"linear", "half_pixel"}, {"linear", "align_corners"}};
    for (const auto& [mode, placing] : rules) {
        const Node node{.attributes = {{"mode", mode},
                                       {"coordinate_transformation_mode", placing},
                                       {"nearest_mode", std::string("floor")}}};
        const bool agrees = std::ranges::all_of(wanted, [&](const Resampling& one) {
            const std::int64_t outputs = std::ssize(one.taps);
            return one.agreesWith(
                resampling(node, one.inputs, outputs, static_cast<double>(outputs) / static_cast<double>(one.inputs)));
        });
        if (agrees)
            return settingsOf("upsample").set("mode", mode).set("align_corners", placing == "align_corners");
    }
    return {};
}

/// The flow has its channels on axis 1, and `sizes` are those that a sample is to get.
Flow upsampled(Steps& steps, const Flow& x, const Dims& sizes, Settings settings)
{
    std::vector<bool> isIdle(sizes.size());
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
        isIdle[axis] = sizes[axis] == 1 && x.view[axis].empty();
    const Image image = imageOf(steps, x, isIdle);
    std::vector<int> outputs;
    std::vector<int> factors;
    bool multiplies = steps.shapeOf(image.x).back() != elementCount(steps.shapeOf(image.x));
    for (const std::size_t axis : image.axes) {
        outputs.push_back(static_cast<int>(sizes[axis]));
        factors.push_back(static_cast<int>(sizes[axis] / sizeOf(x.view[axis])));
        multiplies = multiplies && sizes[axis] % sizeOf(x.view[axis]) == 0;
    }
    settings.set(multiplies ? "factor" : "size", perAxis(multiplies ? factors : outputs));
    return flowOf(steps, image, steps.add({image.x.step}, settings));
}

/// Any other rule, such as the cubic one, is a fixed matrix.
Flow resampledByMatrix(Steps& steps, const Flow& x, const Resampling& along)
{
    Array matrix{.dims = {std::ssize(along.taps), along.inputs}};
    requireModest(matrix.dims);
    matrix.values.resize(countOf(matrix.dims));
    for (std::size_t row = 0; row < along.taps.size(); ++row) {
        for (const auto& [cell, weight] : along.taps[row])
            matrix.values[row * along.inputs + cell] = weight;
    }
    return denseAlong(steps, x, along.axis, matrix, true);
}

Operand resize(Call& call)
{
    Flow x = call.flow(0);
    const std::vector<Resampling> wanted = resamplingsOf(call);
    const std::size_t rank = x.view.size();
    const auto changes = [&](std::size_t axis) { return std::ranges::count(wanted, axis, &Resampling::axis) > 0; };
    const std::optional<Settings> settings = upsampleFor(wanted);
    const std::size_t channels = changes(1) ? rank - 1 : 1;
    if (wanted.empty() || !settings || rank < 3 || changes(0) || changes(channels)) {
        for (const Resampling& along : wanted)
            x = resampledByMatrix(call.steps, x, along);
        return x;
    }

    Dims sizes = dimsOf(x.view);
    for (const Resampling& along : wanted)
        sizes[along.axis] = std::ssize(along.taps);
    Dims there = axesFrom(0, rank);
    Dims back = there;
    if (channels != 1) {
        std::rotate(sizes.begin() + 1, sizes.end() - 1, sizes.end());
        std::rotate(there.begin() + 1, there.end() - 1, there.end());
        std::rotate(back.begin() + 1, back.begin() + 2, back.end());
    }
    return transposed(upsampled(call.steps, transposed(x, there), sizes, *settings), back);
}

} // namespace

Operators resizingOperators()
{
    return {{"Resize", resize}, {"Upsample", resize}};
}

} // namespace strata::onnx
