#include "layers/Catalogue.h"
#include "layers/Merging.h"

#include <algorithm>

namespace strata::layers {
namespace {

constexpr std::string_view mergeClass = R"(class Merge(nn.Module):
    def __init__(self, join) -> None:
        super().__init__()
        self.join = join

    def forward(self, *parts: Tensor) -> Tensor:
        return self.join(list(parts))
)";

Settings settingsFor(std::string_view type)
{
    return Settings(findLayerType(type)->schema);
}

/// Offers the layers that would give the merge's own input the shape of the output at `path`.
Problem::Fix adapterTo(const LayerRule& layer, const Shape& wanted, const std::string& path)
{
    const Shape& own = layer.inputs.front();
    const bool resizes = !std::equal(own.begin(), own.end() - 1, wanted.begin());
    const bool projects = own.back() != wanted.back() && mergeModeOf(layer.settings) != "concat";
    Problem::Fix fix{.label = resizes ? "Resize its input to match " + path : "Match the channels of " + path};
    const Value channels = std::int64_t{wanted.back()};
    if (projects && own.size() == 1)
        fix.inserted.push_back(settingsFor("dense").set("units", channels));
    else if (projects)
        fix.inserted.push_back(settingsFor("conv").set("filters", channels).set("kernel", std::int64_t{1}));
    if (resizes)
        fix.inserted.push_back(settingsFor("upsample").set("like", path));
    return fix;
}

class MergeLayer : public MergingLayer {
public:
    MergeLayer() : MergingLayer(LayerFamily::Merge, mergeSchema()) {}

    void plan(LayerRule& layer) const override
    {
        std::vector<std::string> paths = layer.settings.texts("with");
        if (paths.empty())
            reject("with", "It has nothing to merge its input with.");
        const std::optional<Mismatch> mismatch = planMerge(layer);
        if (!mismatch)
            return;

        const auto [first, second] = std::minmax(mismatch->reference, mismatch->other);
        const std::string path = paths[second - 1];
        const Shape& one = layer.inputs[first];
        const Shape& other = layer.inputs[second];
        const std::string message =
            fmt::format("{} {} and {} gives {}. {}", first == 0 ? "Its input is" : paths[first - 1] + " gives",
                        formatShape(one), path, formatShape(other),
                        mismatch->inChannelsAlone ? "Their channels must be equal." : "They must be of one size.");
        // Where the other inputs agree, it is the layer's own that is the odd one.
        const bool othersAgree = std::all_of(layer.inputs.begin() + 1, layer.inputs.end(), [&](const Shape& shape) {
            return std::equal(shape.begin(), shape.end() - 1, other.begin(), other.end() - 1) &&
                   (shape.back() == other.back() || mergeModeOf(layer.settings) == "concat");
        });
        if (othersAgree && one.size() == other.size() && layer.settings.isInitial("axis"))
            reject("with", message, adapterTo(layer, other, path));
        std::erase(paths, path);
        reject("with", message, paths.empty() ? std::nullopt : std::optional(Problem::Fix{"Leave out " + path, paths}));
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call(torch.define(mergeClass), {pyTorchFunction(torch)});
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {settings.text("mode"), ifChanged(settings, "axis")};
    }

private:
    static Schema mergeSchema()
    {
        return {
            "merge",
            "Merge",
            "Joins its input with the outputs of earlier layers, as a skip connection does.",
            {modeSetting("mode", "Mode"), withSetting("The earlier layers whose outputs follow its own input."),
             setting::integer("axis", "Axis", std::int64_t{-1}, {.low = -maxAxes, .high = maxAxes - 1},
                              "The axis of a sample that concat joins. -1 is the last, which holds the channels.")}};
    }
};

} // namespace

void addMerge(LayerTypes& types)
{
    types.push_back(std::make_unique<MergeLayer>());
}

} // namespace strata::layers
