#include "compare/Breakdown.h"

#include "compare/Listing.h"

#include <fmt/core.h>

namespace strata {
namespace {

using Lists = std::vector<const std::vector<PlannedLayer>*>;

constexpr std::int64_t bytesPerValue = sizeof(float);

/// For any measure but parameters, which depend on the convention.
std::int64_t amountIn(const Totals& totals, Measure measure)
{
    if (measure == Measure::Macs)
        return totals.macs;
    return bytesPerValue * (measure == Measure::FileSize ? totals.parameters() : totals.activations);
}

class Divider {
public:
    Divider(const Plan& plan, Measure measure, Convention convention)
        : m_plan(plan), m_measure(measure), m_convention(convention)
    {
    }

    /// `copies` are the uses of one list of layers. `branch` tells apart the names in several lists: "0.".
    void addList(Part& parent, const Lists& copies, const std::string& branch = {}) const
    {
        for (std::size_t index = 0; index < copies.front()->size(); ++index) {
            std::vector<const PlannedLayer*> uses;
            for (const auto* copy : copies)
                uses.push_back(&(*copy)[index]);
            const PlannedLayer& first = *uses.front();
            const std::string name = branch + first.path.substr(first.path.rfind('.') + 1);
            Part part{.name = name,
                      .path = parent.path.empty() ? name : parent.path + "." + name,
                      .address = first.address,
                      .family = typeOf(first.settings).family,
                      .uses = std::ssize(uses),
                      .tensors = frameworkTensors(m_plan, first, m_convention)};
            addInside(part, uses);
            addOwn(part, uses);
            parent.amount += part.amount;
            if (part.amount > 0)
                parent.parts.push_back(std::move(part));
        }
    }

private:
    void addInside(Part& part, const std::vector<const PlannedLayer*>& uses) const
    {
        const bool branches = uses.front()->settings.type() == "branches";
        std::map<std::size_t, Lists> lists;
        for (const PlannedLayer* use : uses) {
            for (std::size_t list = 0; list < use->lists.size(); ++list)
                lists[branches ? list : 0].push_back(&use->lists[list]);
        }
        for (const auto& [list, copies] : lists)
            addList(part, copies, branches ? fmt::format("{}.", list) : "");
    }

    void addOwn(Part& part, const std::vector<const PlannedLayer*>& uses) const
    {
        std::int64_t own = 0;
        for (const PlannedLayer* use : uses)
            own += ownAmount(*use);
        // A product of branches keeps its factors, which no layer inside accounts for.
        if (own > 0 && !part.parts.empty())
            part.parts.push_back(
                {.name = "merge", .path = part.path, .address = part.address, .uses = part.uses, .amount = own});
        part.amount += own;
    }

    std::int64_t ownAmount(const PlannedLayer& layer) const
    {
        if (m_measure == Measure::Parameters)
            return countParameters(m_plan, layer, m_convention).total;
        std::int64_t amount = amountIn(layer.totals, m_measure);
        for (const std::vector<PlannedLayer>& list : layer.lists) {
            for (const PlannedLayer& inner : list)
                amount -= amountIn(inner.totals, m_measure);
        }
        return amount;
    }

    const Plan& m_plan;
    Measure m_measure;
    Convention m_convention;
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
    return measure == Measure::Parameters ? countParameters(plan, convention).total : amountIn(plan.totals, measure);
}

Part breakDown(const Plan& plan, Measure measure, Convention convention)
{
    Part model;
    Divider(plan, measure, convention).addList(model, {&plan.layers});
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
