#include "layers/Merging.h"

#include <algorithm>
#include <limits>

namespace strata::layers {
namespace {

constexpr std::string_view concatFunction = R"(def concat(parts: list[Tensor]) -> Tensor:
    return torch.cat(parts, 1)
)";

constexpr std::string_view productFunction = R"(def product(parts: list[Tensor]) -> Tensor:
    """A part with one value for each channel gates every position."""
    axes = max(part.dim() for part in parts)
    result = 1
    for part in parts:
        result = result * part.reshape(part.shape + (1,) * (axes - part.dim()))
    return result
)";

/// Gives the axis of a sample along which the inputs are concatenated.
int joinedAxis(const Settings& settings, const Shape& sample)
{
    const int axis = settings.schema().find("axis") ? static_cast<int>(settings.integer("axis")) : -1;
    return axis < 0 ? axis + static_cast<int>(sample.size()) : axis;
}

/// Gives that axis in a batch that has its channels first.
std::int64_t joinedAxisOfBatch(const PlannedLayer& layer)
{
    const int axis = joinedAxis(layer.settings, layer.output);
    return axis + 1 == std::ssize(layer.output) ? 1 : axis + 2;
}

bool equalBut(int axis, Shape one, const Shape& other)
{
    if (one.size() == other.size())
        one[axis] = other[axis];
    return one == other;
}

Variable concatenated(const LayerCall& call)
{
    const int axis = joinedAxis(call.settings(), call.layer.output);
    std::vector<Variable> rows;
    rows.reserve(call.inputs.size());
    for (const Variable& part : call.inputs) {
        Shape shape(part.shape.begin(), part.shape.begin() + axis + 1);
        shape.push_back(static_cast<int>(part.size() / elementCount(shape)));
        rows.push_back(ops::reshape(call.tape, part, shape));
    }
    return ops::reshape(call.tape, ops::concatenate(call.tape, rows), call.batchOf(call.layer.output));
}

} // namespace

std::string_view mergeModeOf(const Settings& settings)
{
    if (settings.type() == "branches")
        return settings.text("merge");
    return settings.type() == "merge" ? settings.text("mode") : std::string_view();
}

Setting MergingLayer::modeSetting(std::string key, std::string label)
{
    return setting::required(setting::choice(
        std::move(key), std::move(label), {"add", "concat", "multiply"},
        "concat joins channels. In multiply, a part with one value for each channel gates every position."));
}

std::optional<MergingLayer::Mismatch> MergingLayer::planMerge(LayerRule& layer)
{
    const std::string_view mode = mergeModeOf(layer.settings);
    const std::vector<Shape>& parts = layer.inputs;
    const auto widest = std::ranges::max_element(parts, {}, &Shape::size);
    const int last = static_cast<int>(widest->size()) - 1;
    const int axis = mode == "concat" ? joinedAxis(layer.settings, *widest) : last;
    if (axis < 0 || axis > last)
        reject("axis", fmt::format("Its inputs are {}, which has no such axis.", formatShape(*widest)),
               Problem::Fix{"Join the channels", {}});

    std::int64_t joined = 0;
    for (auto part = parts.begin(); part != parts.end(); ++part) {
        const bool isGate = mode == "multiply" && *part == Shape{widest->back()};
        if (mode == "concat" ? !equalBut(axis, *part, *widest) : *part != *widest && !isGate)
            return Mismatch{.reference = static_cast<int>(widest - parts.begin()),
                            .other = static_cast<int>(part - parts.begin()),
                            .inChannelsAlone = equalBut(last, *part, *widest)};
        joined += isGate ? 0 : (*part)[axis];
    }
    layer.output = *widest;
    if (mode == "concat") // Past an int, analyse() refuses the size.
        layer.output[axis] = static_cast<int>(std::min<std::int64_t>(joined, std::numeric_limits<int>::max()));
    return {};
}

Variable MergingLayer::forward(const LayerCall& call) const
{
    const std::string_view mode = mergeModeOf(call.settings());
    if (mode == "concat")
        return concatenated(call);
    Variable y = call.input();
    for (auto next = call.inputs.begin() + 1; next != call.inputs.end(); ++next)
        y = mode == "add" ? ops::add(call.tape, y, *next) : ops::multiply(call.tape, y, *next);
    return y;
}

OnnxValue MergingLayer::toOnnx(OnnxWriter& onnx) const
{
    const Shape& output = onnx.layer().output;
    const std::string_view mode = mergeModeOf(onnx.settings());
    // The sums of a transformer stay as they come, so that it is not transposed twice for each.
    const auto isWholeAndLast = [&](const OnnxValue& part) {
        return part.shape == output && part.channels == Channels::Last;
    };
    const bool staysLast = mode != "concat" && std::ranges::all_of(onnx.inputs(), isWholeAndLast);
    const Channels layout = staysLast ? Channels::Last : Channels::First;

    OnnxWriter::Names parts;
    for (const OnnxValue& part : onnx.inputs()) {
        const bool isGate = part.shape.size() < output.size();
        parts.push_back(isGate ? onnx.reshape(part.name, OnnxWriter::channelDims(output)) : onnx.with(layout, part));
    }
    if (mode == "concat")
        return {onnx.add("Concat", parts, {{"axis", joinedAxisOfBatch(onnx.layer())}})};
    std::string y = parts.front();
    for (auto part = parts.begin() + 1; part != parts.end(); ++part)
        y = onnx.add(mode == "add" ? "Add" : "Mul", {y, *part});
    return {y, layout};
}

std::string MergingLayer::pyTorchFunction(PyTorchWriter& torch)
{
    const std::string_view mode = mergeModeOf(torch.layer.settings);
    if (mode != "concat")
        return mode == "add" ? "sum" : torch.define(productFunction);
    const std::int64_t axis = joinedAxisOfBatch(torch.layer);
    return axis == 1 ? torch.define(concatFunction) : fmt::format("lambda parts: torch.cat(parts, {})", axis);
}

} // namespace strata::layers
