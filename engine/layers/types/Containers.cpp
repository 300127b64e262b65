#include "layers/Definition.h"

#include <algorithm>
#include <limits>

namespace strata::layers {
namespace {

constexpr std::string_view addClass = R"(class Add(nn.ModuleList):
    def forward(self, x: Tensor) -> Tensor:
        return sum(branch(x) for branch in self)
)";

constexpr std::string_view concatClass = R"(class Concat(nn.ModuleList):
    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self], 1)
)";

constexpr std::string_view multiplyClass = R"(class Multiply(nn.ModuleList):
    """A branch with one value for each channel gates every position."""

    def forward(self, x: Tensor) -> Tensor:
        ends = [branch(x) for branch in self]
        axes = max(end.dim() for end in ends)
        product = 1
        for end in ends:
            product = product * end.reshape(end.shape + (1,) * (axes - end.dim()))
        return product
)";

/// analyse() makes nodes of the layers inside, so the block's own node only passes on what the last of them gives.
class BlockLayer : public LayerType {
public:
    BlockLayer()
        : LayerType(LayerFamily::Container,
                    {"block", "Block", "A named group of layers, which may repeat.",
                     freezable({setting::integer("repeat", "Repeat", {}, {.low = 1, .high = maxLayers},
                                                 "Copies in a row, each with its own tensors.")})})
    {
    }

    void plan(LayerRule& layer) const override { layer.output = layer.inputs.front(); }
    Variable forward(const LayerCall& call) const override { return call.input(); }
    OnnxValue toOnnx(OnnxWriter& onnx) const override { return onnx.inputs().front(); }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const std::vector<std::string>& copies = torch.lists;
        if (!torch.layer.settings.has("repeat"))
            return copies.front();
        if (std::ranges::count(copies, copies.front()) == std::ssize(copies))
            return fmt::format("nn.Sequential(*({} for _ in range({})))", copies.front(), copies.size());
        return python::listed("nn.Sequential(", copies, ")");
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {settings.has("repeat") ? fmt::format("×{}", settings.integer("repeat")) : ""};
    }
};

/// Its node merges the ends of the branches.
class BranchesLayer : public LayerType {
public:
    BranchesLayer()
        : LayerType(LayerFamily::Container,
                    {"branches", "Branches", "Sends its input down several lists of layers, and merges what they give.",
                     freezable({setting::required(
                         setting::choice("merge", "Merge", {"add", "concat", "multiply"},
                                         "concat joins channels. In multiply, a branch with one value for each channel "
                                         "gates every position."))})})
    {
    }

    void plan(LayerRule& layer) const override
    {
        const std::string& merge = layer.settings.text("merge");
        const std::vector<Shape>& ends = layer.inputs;
        if (ends.empty())
            reject({}, "It has no branches.");
        const auto widest = std::ranges::max_element(ends, {}, &Shape::size);
        const auto samePositions = [&](const Shape& shape) {
            return std::equal(shape.begin(), shape.end() - 1, widest->begin(), widest->end() - 1);
        };
        std::int64_t channels = 0;
        for (auto end = ends.begin(); end != ends.end(); ++end) {
            channels += end->back();
            const bool isGate = merge == "multiply" && *end == Shape{widest->back()};
            if (merge == "concat" ? samePositions(*end) : *end == *widest || isGate)
                continue;
            const char* need = "Multiplying needs equal shapes, or one value for each channel.";
            if (merge != "multiply")
                need = samePositions(*end) ? "Match their channels, as with a 1×1 convolution on the shortcut."
                                           : "Match their strides, pools and padding.";
            reject("merge", fmt::format("Branch {} gives {} and branch {} gives {}. {}", widest - ends.begin(),
                                        formatShape(*widest), end - ends.begin(), formatShape(*end), need));
        }
        layer.output = *widest;
        if (merge == "concat") // Past an int, analyse() refuses the size.
            layer.output.back() = static_cast<int>(std::min<std::int64_t>(channels, std::numeric_limits<int>::max()));
    }

    Variable forward(const LayerCall& call) const override
    {
        const std::string& merge = call.settings().text("merge");
        if (merge == "concat")
            return ops::concatenate(call.tape, call.inputs);
        Variable y = call.input();
        for (auto next = call.inputs.begin() + 1; next != call.inputs.end(); ++next)
            y = merge == "add" ? ops::add(call.tape, y, *next) : ops::multiply(call.tape, y, *next);
        return y;
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const Shape& output = onnx.layer().output;
        OnnxWriter::Names ends;
        for (const OnnxValue& end : onnx.inputs()) {
            const bool isGate = end.shape.size() < output.size();
            ends.push_back(isGate ? onnx.reshape(end.name, OnnxWriter::channelDims(output))
                                  : onnx.with(Channels::First, end));
        }
        const std::string& merge = onnx.settings().text("merge");
        if (merge == "concat")
            return {onnx.add("Concat", ends, {{"axis", std::int64_t{1}}})};
        std::string y = ends.front();
        for (auto end = ends.begin() + 1; end != ends.end(); ++end)
            y = onnx.add(merge == "add" ? "Add" : "Mul", {y, *end});
        return {y};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const std::string& merge = torch.layer.settings.text("merge");
        const std::string name = torch.define(merge == "add"      ? addClass
                                              : merge == "concat" ? concatClass
                                                                  : multiplyClass);
        return python::listed(name + "([", torch.lists, "])");
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {settings.text("merge")};
    }
};

} // namespace

void addContainers(LayerTypes& types)
{
    types.push_back(std::make_unique<BlockLayer>());
    types.push_back(std::make_unique<BranchesLayer>());
}

} // namespace strata::layers
