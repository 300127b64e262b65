#include "layers/Merging.h"

#include <algorithm>

namespace strata::layers {
namespace {

constexpr std::string_view branchesClass = R"(class Branches(nn.ModuleList):
    def __init__(self, join, branches: list[nn.Module]) -> None:
        super().__init__(branches)
        self.join = join

    def forward(self, x: Tensor) -> Tensor:
        return self.join([branch(x) for branch in self])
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
class BranchesLayer : public MergingLayer {
public:
    BranchesLayer()
        : MergingLayer(LayerFamily::Container,
                       {"branches", "Branches",
                        "Sends its input down several lists of layers, and merges what they give.",
                        freezable({modeSetting("merge", "Merge")})})
    {
    }

    void plan(LayerRule& layer) const override
    {
        if (layer.inputs.empty())
            reject({}, "It has no branches.");
        const std::optional<Mismatch> mismatch = planMerge(layer);
        if (!mismatch)
            return;
        const char* need = "Multiplying needs equal shapes, or one value for each channel.";
        if (layer.settings.text("merge") != "multiply")
            need = mismatch->inChannelsAlone ? "Match their channels, as with a 1×1 convolution on the shortcut."
                                             : "Match their strides, pools and padding.";
        reject("merge", fmt::format("Branch {} gives {} and branch {} gives {}. {}", mismatch->reference,
                                    formatShape(layer.inputs[mismatch->reference]), mismatch->other,
                                    formatShape(layer.inputs[mismatch->other]), need));
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const std::string name = torch.define(branchesClass);
        return python::listed(fmt::format("{}({}, [", name, pyTorchFunction(torch)), torch.lists, "])");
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
