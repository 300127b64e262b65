#include "diagnostics/LayerSigns.h"

#include "core/Text.h"
#include "training/Probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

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

/// The gradient of a norm's scale is small by nature wherever another norm follows.
std::vector<const LayerSnapshot*> layersWithMatrices(const Snapshot& snapshot, const Plan& plan)
{
    std::set<std::string_view> paths;
    for (const PlannedLayer& layer : plan.nodes) {
        for (const auto& [role, index] : layer.tensors) {
            if (plan.tensors[index].shape.size() > 1)
                paths.insert(layer.path);
        }
    }
    std::vector<const LayerSnapshot*> layers;
    for (const LayerSnapshot& layer : snapshot.layers) {
        if (layer.gradientNorm && layer.updateRatio && paths.contains(layer.path))
            layers.push_back(&layer);
    }
    return layers;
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
    const std::vector<const LayerSnapshot*> layers = layersWithMatrices(snapshot, plan);
    if (layers.empty())
        return std::nullopt;
    const auto gradientOf = [](const LayerSnapshot* layer) { return *layer->gradientNorm; };
    const auto updateOf = [](const LayerSnapshot* layer) { return *layer->updateRatio; };
    const LayerSnapshot* strongest = std::ranges::max(layers, {}, gradientOf);
    const double largestUpdate = updateOf(std::ranges::max(layers, {}, updateOf));

    std::vector<std::string> paths;
    const LayerSnapshot* weakest = strongest;
    for (const LayerSnapshot* layer : layers) {
        if (gradientOf(layer) < faintGradient * gradientOf(strongest) &&
            updateOf(layer) < faintUpdate * largestUpdate) {
            paths.push_back(layer->path);
            weakest = std::ranges::min(weakest, layer, {}, gradientOf);
        }
    }
    if (paths.empty())
        return std::nullopt;
    return Diagnosis{
        .topic = Topic::VanishingGradients,
        .text = fmt::format("The gradient vanishes before it reaches {}, which hardly {}.", listed(paths),
                            paths.size() == 1 ? "learns" : "learn"),
        .evidence =
            fmt::format("Its norm is {:.2g} at {} and {:.2g} at {}, whose weights change by {:.2g} of their "
                        "size in a step.",
                        gradientOf(strongest), strongest->path, gradientOf(weakest), weakest->path, updateOf(weakest)),
        .advice = "Use relu in place of sigmoid or tanh, add batch_norm or residual blocks, or use fewer layers. "
                  "Check that no init is far smaller than the default."};
}

} // namespace strata
