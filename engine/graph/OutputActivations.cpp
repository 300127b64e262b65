#include "graph/OutputActivations.h"

#include "layers/Catalogue.h"
#include "layers/Merging.h"

#include <optional>

namespace strata {
namespace {

using Probabilities = LayerTraits::Probabilities;

/// The nearest later layers that a function of each value, and one of the last axis, could not trade places with.
struct Obstacles {
    std::string forEachValue;
    std::string forLastAxis;
};

/// Returns none if probabilities would not come out of the node as probabilities.
std::optional<Obstacles> obstaclesBefore(const PlannedLayer& node, const Shape& input, Obstacles after)
{
    const LayerType& type = typeOf(node.settings);
    const bool sameSize = elementCount(input) == elementCount(node.output);
    if (type.family == LayerFamily::Pooling && !type.traits.selectsValues)
        return sameSize ? after : Obstacles{node.path, node.path};
    const bool passesOn = (type.family == LayerFamily::Container && node.inputs.size() == 1) ||
                          layers::mergeModeOf(node.settings) == "concat";
    if (!type.traits.selectsValues && !passesOn)
        return {};
    if (!sameSize || input.back() != node.output.back() || type.traits.reordersAxes)
        after.forLastAxis = node.path;
    return after;
}

} // namespace

void findOutputActivations(Plan& plan)
{
    const std::vector<NodeList> readers = plan.readers();
    std::vector<std::pair<int, Obstacles>> pending{{plan.outputNode(), {}}};
    while (!pending.empty()) {
        const auto [index, after] = std::move(pending.back());
        pending.pop_back();
        // Another reader would notice if an activation were left out.
        if (index == modelInput || readers[index].size() > 1)
            continue;
        PlannedLayer& node = plan.nodes[index];
        if (const Probabilities gives = typeOf(node.settings).traits.probabilities; gives != Probabilities::No) {
            node.isOutputActivation = true;
            plan.outputActivations.push_back(
                {node.path, node.settings.type(),
                 gives == Probabilities::EachValue ? after.forEachValue : after.forLastAxis});
            pending.emplace_back(node.inputs.front(), Obstacles{node.path, node.path});
            continue;
        }
        for (const int input : node.inputs) {
            if (const std::optional<Obstacles> before = obstaclesBefore(node, plan.outputOf(input), after))
                pending.emplace_back(input, *before);
        }
    }
}

} // namespace strata
