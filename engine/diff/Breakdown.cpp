#include "diff/Breakdown.h"

#include "diff/Listing.h"
#include "network/MemoryEstimate.h"

#include <fmt/core.h>

#include <numeric>

namespace strata {
namespace {

using Lists = std::vector<const NodeList*>;

/// Gives what each node has of the measure by itself, without the layers inside it.
std::vector<std::int64_t> ownAmounts(const Plan& plan, Measure measure, Convention convention)
{
    constexpr std::int64_t bytesPerValue = sizeof(float);
    std::vector<std::int64_t> amounts(plan.nodes.size());
    if (measure == Measure::ActivationMemory)
        amounts = keptActivations(plan);
    for (std::size_t index = 0; index < amounts.size(); ++index) {
        const PlannedLayer& node = plan.nodes[index];
        const Totals own = node.lists.empty() ? node.totals : Totals();
        switch (measure) {
        case Measure::Parameters: amounts[index] = countParameters(plan, node, convention).total; break;
        case Measure::Macs: amounts[index] = own.macs; break;
        case Measure::ActivationMemory: amounts[index] *= bytesPerValue; break;
        case Measure::FileSize: amounts[index] = bytesPerValue * own.parameters(); break;
        }
    }
    return amounts;
}

class Divider {
public:
    Divider(const Plan& plan, Measure measure, Convention convention)
        : m_plan(plan), m_convention(convention), m_amounts(ownAmounts(plan, measure, convention))
    {
    }

    /// `copies` are the uses of one list of layers. `branch` tells apart the names in several lists: "0.".
    void addList(Part& parent, const Lists& copies, const std::string& branch = {}) const
    {
        for (std::size_t index = 0; index < copies.front()->size(); ++index) {
            NodeList uses;
            for (const NodeList* copy : copies)
                uses.push_back((*copy)[index]);
            const PlannedLayer& first = m_plan.nodes[uses.front()];
            const std::string name = branch + first.name();
            Part part{.name = name,
                      .path = parent.path.empty() ? name : parent.path + "." + name,
                      .address = first.address,
                      .family = typeOf(first.settings).family,
                      .uses = std::ssize(uses),
                      .tensors = frameworkTensors(m_plan, first, m_convention),
                      .arithmetic = first.arithmetic};
            addInside(part, uses);
            addOwn(part, uses);
            parent.amount += part.amount;
            if (part.amount > 0)
                parent.parts.push_back(std::move(part));
        }
    }

private:
    void addInside(Part& part, const NodeList& uses) const
    {
        const bool branches = m_plan.nodes[uses.front()].settings.type() == "branches";
        std::map<std::size_t, Lists> lists;
        for (const int use : uses) {
            const std::vector<NodeList>& inside = m_plan.nodes[use].lists;
            for (std::size_t list = 0; list < inside.size(); ++list)
                lists[branches ? list : 0].push_back(&inside[list]);
        }
        for (const auto& [list, copies] : lists)
            addList(part, copies, branches ? fmt::format("{}.", list) : "");
    }

    void addOwn(Part& part, const NodeList& uses) const
    {
        std::int64_t own = 0;
        for (const int use : uses)
            own += m_amounts[use];
        // A product of branches keeps its factors, which no layer inside accounts for.
        if (own > 0 && !part.parts.empty())
            part.parts.push_back(
                {.name = "merge", .path = part.path, .address = part.address, .uses = part.uses, .amount = own});
        part.amount += own;
    }

    const Plan& m_plan;
    Convention m_convention;
    std::vector<std::int64_t> m_amounts;
};

void collectLayers(const Part& whole, std::vector<Part>& layers)
{
    for (const Part& part : whole.parts) {
        if (part.parts.empty())
            layers.push_back(part);
        else
            collectLayers(part, layers);
    }
}

} // namespace

std::int64_t totalOf(const Plan& plan, Measure measure, Convention convention)
{
    const std::vector<std::int64_t> amounts = ownAmounts(plan, measure, convention);
    return std::reduce(amounts.begin(), amounts.end());
}

Part breakDown(const Plan& plan, Measure measure, Convention convention)
{
    Part model;
    Divider(plan, measure, convention).addList(model, {&plan.outermost});
    return model;
}

Part breakDown(const Listing& listing)
{
    Part model;
    for (const ListedLayer& layer : listing.layers) {
        model.amount += layer.parameters;
        if (layer.parameters > 0)
            model.parts.push_back({.name = layer.name,
                                   .path = layer.name,
                                   .family = layer.family.value_or(LayerFamily::Container),
                                   .amount = layer.parameters,
                                   .tensors = layer.tensors});
    }
    return model;
}

std::vector<Part> layersOf(const Part& whole)
{
    std::vector<Part> layers;
    collectLayers(whole, layers);
    return layers;
}

std::vector<Part> familiesOf(const Part& whole)
{
    std::map<LayerFamily, std::int64_t> amounts;
    for (const Part& layer : layersOf(whole))
        amounts[layer.family] += layer.amount;
    std::vector<Part> families;
    families.reserve(amounts.size());
    for (const auto& [family, amount] : amounts)
        families.push_back({.family = family, .amount = amount});
    return families;
}

} // namespace strata
