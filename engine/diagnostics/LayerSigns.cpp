#include "diagnostics/LayerSigns.h"

#include "core/Text.h"
#include "layers/Attention.h"
#include "layers/Catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace strata {
namespace {

/// "a", "a and b", "a, b, c and 4 more"
std::string listed(std::vector<std::string> items)
{
    constexpr std::size_t mostNamed = 3;
    if (const std::size_t count = items.size(); count > mostNamed + 1) {
        items.resize(mostNamed);
        items.push_back(formatCount(count - mostNamed) + " more");
    }
    if (items.size() == 1)
        return items.front();
    return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

struct LearningLayer {
    std::string path;
    double gradient = 0;
    double update = 0;
    /// The update as it would be without the layer's rate_scale.
    double unscaledUpdate = 0;
};

/// The gradient of a norm's scale is small by nature wherever another norm follows, and learned positions are no step
/// on the gradient's way. A layer that the output does not depend on has none.
std::vector<LearningLayer> layersWithMatrices(const Snapshot& snapshot, const Plan& plan)
{
    std::map<std::string_view, double> rateScales;
    for (const PlannedLayer& layer : plan.nodes) {
        const bool hasMatrix = choosesItsChannels(typeOf(layer.settings).family) || layers::isAttention(layer);
        if (hasMatrix && layer.reachesOutput && !layer.tensors.empty())
            rateScales[layer.path] = plan.tensors[layer.tensors.begin()->second].rateScale;
    }
    std::vector<LearningLayer> learning;
    for (const LayerSnapshot& layer : snapshot.layers) {
        const auto scale = rateScales.find(layer.path);
        if (layer.gradientNorm && layer.updateRatio && scale != rateScales.end() && scale->second > 0)
            learning.push_back(
                {layer.path, *layer.gradientNorm, *layer.updateRatio, *layer.updateRatio / scale->second});
    }
    return learning;
}

} // namespace

std::optional<Diagnosis> deadUnits(std::vector<DeadLayer> layers, std::int64_t samples)
{
    std::erase_if(layers, [](const DeadLayer& layer) {
        return static_cast<double>(layer.dead) < deadlyShare * static_cast<double>(layer.units);
    });
    if (layers.empty())
        return std::nullopt;
    std::vector<std::string> paths;
    std::vector<std::string> counts;
    for (const DeadLayer& layer : layers) {
        paths.push_back(layer.path);
        counts.push_back(fmt::format("{} of {} in {}", formatCount(layer.dead), formatCount(layer.units), layer.path));
    }
    return Diagnosis{
        .topic = Topic::DeadUnits,
        .text = fmt::format("Most units of {} are dead: they give 0 for every input, and so no longer learn.",
                            listed(paths)),
        .evidence = fmt::format("Units that stayed at 0 for {}: {}.", counted(samples, "sample"), listed(counts)),
        .advice = "Train again with a lower learning rate or a warm-up. A batch_norm before the layer helps too, and "
                  "the units of a leaky_relu cannot die."};
}

std::optional<Diagnosis> vanishingGradients(const Snapshot& snapshot, const Plan& plan)
{
    constexpr double faintGradient = 1e-4;
    constexpr double faintUpdate = 1e-2;
    const std::vector<LearningLayer> learning = layersWithMatrices(snapshot, plan);
    if (learning.empty())
        return std::nullopt;
    const LearningLayer strongest = std::ranges::max(learning, {}, &LearningLayer::gradient);
    const double largestUpdate = std::ranges::max(learning, {}, &LearningLayer::unscaledUpdate).unscaledUpdate;

    std::vector<std::string> paths;
    const LearningLayer* weakest = &strongest;
    for (const LearningLayer& layer : learning) {
        if (layer.gradient < faintGradient * strongest.gradient && layer.unscaledUpdate < faintUpdate * largestUpdate) {
            paths.push_back(layer.path);
            weakest = layer.gradient < weakest->gradient ? &layer : weakest;
        }
    }
    if (paths.empty())
        return std::nullopt;
    return Diagnosis{
        .topic = Topic::VanishingGradients,
        .text = fmt::format("The gradient vanishes before it reaches {}, which hardly {}.", listed(paths),
                            paths.size() == 1 ? "learns" : "learn"),
        .evidence = fmt::format("Its norm is {:.2g} at {} and {:.2g} at {}, whose weights change by {:.2g} of their "
                                "size in a step.",
                                strongest.gradient, strongest.path, weakest->gradient, weakest->path, weakest->update),
        .advice = "Use relu in place of sigmoid or tanh, add batch_norm or residual blocks, or use fewer layers. "
                  "Check that no init is far smaller than the default."};
}

} // namespace strata
