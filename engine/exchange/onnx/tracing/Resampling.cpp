#include "exchange/onnx/tracing/Resampling.h"

#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Tracer.h"

#include <algorithm>
#include <cmath>

namespace strata::onnx {
namespace {

/// Where an output cell lies among the input's cells.
double sourceOf(const std::string& rule, double cell, double inputs, double outputs, double scale)
{
    if (rule == "asymmetric")
        return cell / scale;
    if (rule == "align_corners")
        return outputs > 1 ? cell * (inputs - 1) / (outputs - 1) : 0;
    if (rule == "tf_half_pixel_for_nn")
        return (cell + 0.5) / scale;
    if (rule == "pytorch_half_pixel" && outputs == 1)
        return 0;
    if (rule != "half_pixel" && rule != "pytorch_half_pixel")
        throw InputError("Strata does not know its coordinate_transformation_mode.");
    return (cell + 0.5) / scale - 0.5;
}

double nearestCell(const std::string& rule, double source)
{
    constexpr double slack = 1e-9; // A place that should be whole, or halfway, counts as such.
    if (rule == "floor" || rule == "round_prefer_ceil")
        return std::floor(source + (rule == "floor" ? 0 : 0.5) + slack);
    return std::ceil(source - (rule == "ceil" ? 0 : 0.5) - slack);
}

/// Keys's kernel, which is 0 from a distance of 2 on.
double cubicWeight(double distance, double a)
{
    if (distance <= 1)
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    return a * (((distance - 5) * distance + 8) * distance - 4);
}

Taps interpolated(const Node& node, double source, std::int64_t inputs, double scale)
{
    const bool isCubic = node.get<std::string>("mode") == "cubic";
    const double narrowing = node.integer("antialias") != 0 ? std::min(scale, 1.0) : 1;
    const double reach = (isCubic ? 2 : 1) / narrowing;
    const bool staysInside = node.integer("exclude_outside") != 0;
    const double coefficient = node.get("cubic_coeff_a", -0.75F);
    Taps taps;
    double total = 0;
    for (auto cell = std::llround(std::ceil(source - reach)); static_cast<double>(cell) < source + reach; ++cell) {
        const std::int64_t inside = std::clamp<std::int64_t>(cell, 0, inputs - 1);
        if (staysInside && inside != cell)
            continue;
        const double distance = std::abs(static_cast<double>(cell) - source) * narrowing;
        const double weight = isCubic ? cubicWeight(distance, coefficient) : 1 - distance;
        taps[inside] += weight;
        total += weight;
    }
    for (auto& [cell, weight] : taps)
        weight /= total;
    return taps;
}

/// Before opset 11, the scales were the second input or an attribute, and there was one rule.
std::vector<double> scalesOf(const Call& call, bool isOld)
{
    const std::size_t input = isOld ? 1 : 2;
    if (call.has(input))
        return call.constant(input).values;
    const auto scales = call.node.get<std::vector<float>>("scales");
    return {scales.begin(), scales.end()};
}

} // namespace

bool Resampling::agreesWith(const Resampling& other) const
{
    return std::ranges::equal(taps, other.taps, [](Taps difference, const Taps& theirs) {
        for (const auto& [cell, weight] : theirs)
            difference[cell] -= weight;
        return std::ranges::all_of(difference, [](const auto& tap) { return std::abs(tap.second) < 1e-5; });
    });
}

Resampling resampling(const Node& node, std::int64_t inputs, std::int64_t outputs, double scale)
{
    const auto mode = node.get<std::string>("mode", "nearest");
    const auto placing = node.get<std::string>("coordinate_transformation_mode", "half_pixel");
    const auto rounding = node.get<std::string>("nearest_mode", "round_prefer_floor");
    if (mode != "nearest" && mode != "linear" && mode != "cubic")
        throw InputError("Its mode is not nearest, linear or cubic.");
    Resampling result{.inputs = inputs, .taps = std::vector<Taps>(outputs)};
    for (std::int64_t cell = 0; cell < outputs; ++cell) {
        const double source = sourceOf(placing, static_cast<double>(cell), static_cast<double>(inputs),
                                       static_cast<double>(outputs), scale);
        if (mode == "nearest")
            result.taps[cell][std::clamp<std::int64_t>(std::llround(nearestCell(rounding, source)), 0, inputs - 1)] = 1;
        else
            result.taps[cell] = interpolated(node, source, inputs, scale);
    }
    return result;
}

std::vector<Resampling> resamplingsOf(const Call& call)
{
    constexpr std::int64_t longest = 1 << 20;
    Node node = call.node;
    const bool isOld = node.op == "Upsample" || call.tracer.opset() < 11;
    if (isOld)
        node.attributes.insert(
            {{"coordinate_transformation_mode", std::string("asymmetric")}, {"nearest_mode", std::string("floor")}});
    if (node.get<std::string>("keep_aspect_ratio_policy", "stretch") != "stretch")
        throw InputError("Strata takes this operator only with the keep_aspect_ratio_policy \"stretch\".");
    const Dims dims = call.dims(0);
    const Dims axes = node.get("axes", axesFrom(0, dims.size()));
    const Dims sizes = call.integers(3);
    const std::vector<double> scales = scalesOf(call, isOld);
    if ((sizes.empty() ? scales.size() : sizes.size()) != axes.size() || axes.size() > dims.size())
        throw InputError("It does not give a size or a scale for each axis.");

    std::vector<Resampling> all;
    for (std::size_t at = 0; at < axes.size(); ++at) {
        const std::size_t axis = axisAmong(axes[at], dims.size());
        const auto inputs = static_cast<double>(dims[axis]);
        // Runtimes work the size out in single precision.
        const double outputs =
            sizes.empty() ? std::floor(static_cast<float>(inputs * scales[at])) : static_cast<double>(sizes[at]);
        if (sizes.empty() ? scales[at] == 1 : outputs == inputs)
            continue;
        if (std::isnan(outputs) || std::min(inputs, outputs) < 1 || std::max(inputs, outputs) > longest)
            throw InputError("It resizes {} cells to {:g}. Strata takes from 1 to {}.", dims[axis], outputs, longest);
        const bool isExact = !sizes.empty() || std::abs(inputs * scales[at] - outputs) < 1e-6 * outputs;
        all.push_back(resampling(node, dims[axis], std::llround(outputs), isExact ? outputs / inputs : scales[at]));
        all.back().axis = axis;
    }
    return all;
}

} // namespace strata::onnx
