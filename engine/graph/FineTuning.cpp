#include "graph/FineTuning.h"

#include "layers/Catalogue.h"

#include <algorithm>
#include <array>

namespace strata {
namespace {

/// The last stages hold at least this share of the parameters before the head.
constexpr double lastStagesShare = 0.2;
/// These multiply the head's rate, from the last stage back. A transformer forgets at rates that suit convolutions.
constexpr std::array convolutionScales{0.1, 0.05, 0.03, 0.02, 0.01};
constexpr std::array attentionScales{0.03, 0.02, 0.01, 0.005, 0.003};

bool hasTensors(const PlannedLayer& layer)
{
    return layer.totals.parameters() > 0;
}

void setPace(Settings& settings, std::optional<double> rateScale)
{
    if (settings.schema().find("frozen"))
        settings.set("frozen", !rateScale);
    if (settings.schema().find("rate_scale"))
        settings.set("rate_scale", rateScale.value_or(1.0));
}

bool isFixed(const Plan& plan, const PlannedLayer& node)
{
    const bool drops = typeOf(node.settings).family == LayerFamily::Dropout;
    const auto isTrained = [&](const auto& role) { return plan.tensors[role.second].kind == TensorKind::Trainable; };
    return !drops && (node.tensors.empty() || node.frozen) && std::ranges::none_of(node.tensors, isTrained);
}

/// In the rest, "input" would be the front's output.
bool readsInput(const PlannedLayer& node)
{
    return std::ranges::count(node.inputs, modelInput) +
               std::ranges::count(node.links, modelInput, &PlannedLink::node) >
           0;
}

} // namespace

Model withFineTuning(Model model, FineTuning depth)
{
    const Plan plan = analyse(model);
    std::vector<const PlannedLayer*> stages;
    for (const int node : plan.outermost) {
        if (hasTensors(plan.nodes[node]))
            stages.push_back(&plan.nodes[node]);
    }
    if (stages.empty())
        return model;
    setPace(model.layers[stages.back()->address.front()].settings, 1);
    const auto all = static_cast<double>(plan.totals.parameters() - stages.back()->totals.parameters());
    stages.pop_back();

    const bool attends =
        std::ranges::any_of(plan.nodes, [](const PlannedLayer& node) { return node.settings.type() == "attention"; });
    const auto& scales = attends ? attentionScales : convolutionScales;
    const double wanted = depth == FineTuning::Head ? 0 : all * (depth == FineTuning::All ? 1 : lastStagesShare);
    double later = 0;
    std::size_t place = 0;
    std::ranges::reverse(stages);
    for (const PlannedLayer* stage : stages) {
        setPace(model.layers[stage->address.front()].settings,
                later < wanted ? std::optional(scales[place]) : std::nullopt);
        const auto parameters = static_cast<double>(stage->totals.parameters());
        later += parameters;
        if (parameters > all / 100) // A lone norm goes with the stage before it.
            place = std::min(place + 1, scales.size() - 1);
    }
    return model;
}

std::optional<FineTuning> fineTuningOf(const Model& model)
{
    for (const FineTuning depth : {FineTuning::Head, FineTuning::All, FineTuning::LastStages}) {
        if (withFineTuning(model, depth) == model)
            return depth;
    }
    return std::nullopt;
}

std::optional<FrontAndRest> cutAfterFrozenFront(const Model& model)
{
    const Plan plan = analyse(model);
    const auto firstFree = std::ranges::find_if_not(plan.nodes, [&](const auto& node) { return isFixed(plan, node); });
    if (!plan.problems.empty() || firstFree == plan.nodes.end())
        return std::nullopt;

    for (int cut = firstFree->address.front(); cut > 0; --cut) {
        const int last = plan.outermost[cut - 1];
        const auto middle = model.layers.begin() + cut;
        FrontAndRest parts{{model.input, {model.layers.begin(), middle}, model.values},
                           {plan.nodes[last].output, {middle, model.layers.end()}, model.values}};
        if (4 * analyse(parts.front).totals.macs <= plan.totals.macs)
            break;
        // Any other link into the front names a layer that the rest lacks.
        if (std::none_of(plan.nodes.begin() + last + 1, plan.nodes.end(), readsInput) &&
            analyse(parts.rest).problems.empty())
            return parts;
    }
    return std::nullopt;
}

} // namespace strata
