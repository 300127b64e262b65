#include "diff/Reasons.h"

#include "core/Text.h"
#include "diff/SettingChange.h"
#include "diff/Wording.h"
#include "layers/Catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace strata {
namespace {

using Step = Outline::Step;

/// The two halves of a shape, which different layers decide.
enum class Aspect { Channels, Positions };

Shape aspectOf(const Shape& shape, Aspect aspect)
{
    return aspect == Aspect::Channels ? Shape{shape.back()} : Shape(shape.begin(), shape.end() - 1);
}

/// An aspect of a step's output.
using Origin = std::pair<int, Aspect>;

/// Whether a reshape makes channels of its input's positions, as a flatten does and a `take` does not.
bool movesPositionsToChannels(const Plan& plan, const PlannedLayer& layer)
{
    Shape longer = layer.input;
    ++longer.front();
    const std::optional<WhatIf> then = whatIf(plan, layer, layer.settings, longer);
    return !then || then->output.back() != layer.output.back();
}

/// What that aspect follows from, beside the step's own settings.
std::vector<Origin> originsOf(const Outline& outline, const Origin& origin)
{
    const auto [index, aspect] = origin;
    const Step& step = outline.steps[index];
    const int source = std::ranges::max(step.sources, {}, [&](int each) { return outline.outputOf(each).size(); });
    if (aspect == Aspect::Positions && step.links.contains("like"))
        return {{step.links.at("like").front(), aspect}};
    if (aspect == Aspect::Positions)
        return step.layer->output.size() == 1 ? std::vector<Origin>() : std::vector<Origin>{{source, aspect}};
    const LayerFamily family = typeOf(step.layer->settings).family;
    if (choosesItsChannels(family))
        return {};
    if (family == LayerFamily::Reshape && movesPositionsToChannels(*outline.plan, *step.layer))
        return {{source, Aspect::Channels}, {source, Aspect::Positions}};
    if (step.layer->output.back() == outline.outputOf(source).back())
        return {{source, aspect}};
    std::vector<Origin> branches;
    branches.reserve(step.sources.size());
    for (const int branch : step.sources)
        branches.emplace_back(branch, aspect);
    return branches;
}

/// All that decides an aspect of what reaches a step, from the earliest.
std::set<Origin> ancestry(const Outline& outline, int step, Aspect aspect)
{
    std::set<Origin> found;
    std::vector<Origin> pending = {{outline.steps[step].sources.front(), aspect}};
    while (!pending.empty()) {
        const Origin origin = pending.back();
        pending.pop_back();
        if (found.insert(origin).second && origin.first != Outline::input)
            std::ranges::copy(originsOf(outline, origin), std::back_inserter(pending));
    }
    return found;
}

bool reshapes(const Step& step, Aspect aspect)
{
    return aspectOf(step.layer->input, aspect) != aspectOf(step.layer->output, aspect);
}

/// Plans a step with the value that its partner has for one setting.
std::optional<WhatIf> withValueOf(const Plan& plan, const Step& step, const Step& partner, const std::string& key)
{
    const Settings settings = Settings(step.layer->settings).set(key, partner.layer->settings.value(key));
    return whatIf(plan, *step.layer, settings, step.layer->input);
}

/// What a layer that both models have does differently to an aspect.
void addCauses(const Pairing& pairing, int a, int b, Aspect aspect, std::vector<std::string>& causes)
{
    const Step& before = pairing.a.steps[a];
    const Step& after = pairing.b.steps[b];
    const Shape output = aspectOf(after.layer->output, aspect);
    if (aspectOf(before.layer->output, aspect) == output)
        return;
    if (before.type() != after.type() && (before.layer->window.empty() || after.layer->window.empty()))
        causes.push_back(fmt::format("{}: {} → {}", after.title(), before.type(), after.type()));
    for (const SettingChange& change : settingChanges(pairing, a, b)) {
        if (change.key == "type")
            continue;
        const auto undone = change.isLink ? std::nullopt : withValueOf(*pairing.b.plan, after, before, change.key);
        if (!undone || aspectOf(undone->output, aspect) != output)
            causes.push_back(after.title() + ": " + change.brief());
    }
}

/// Why what reaches the two steps differs in an aspect.
std::vector<std::string> causesOfInput(const Pairing& pairing, int a, int b, Aspect differing)
{
    const std::set<Origin> inA = ancestry(pairing.a, a, differing);
    const std::set<Origin> inB = ancestry(pairing.b, b, differing);
    const Shape& inputA = pairing.a.plan->input;
    const Shape& inputB = pairing.b.plan->input;
    std::vector<std::string> causes;
    for (const auto& [index, aspect] : inB) {
        if (index == Outline::input) {
            if (aspectOf(inputA, aspect) != aspectOf(inputB, aspect))
                causes.push_back(fmt::format("the model's input: {} → {}", formatShape(inputA), formatShape(inputB)));
            continue;
        }
        const Step& step = pairing.b.steps[index];
        const int partner = pairing.alignment.inA(index);
        if (partner != Alignment::none && inA.contains({partner, aspect}))
            addCauses(pairing, partner, index, aspect, causes);
        else if (partner == Alignment::none && reshapes(step, aspect))
            causes.push_back(step.title() + " was added");
        else if (pairing.alignment.isMoved(index) && reshapes(step, aspect))
            causes.push_back(step.title() + " moved");
    }
    for (const auto& [index, aspect] : inA) {
        if (index == Outline::input || !reshapes(pairing.a.steps[index], aspect))
            continue;
        const int partner = pairing.alignment.inB(index);
        if (partner == Alignment::none)
            causes.push_back(pairing.a.steps[index].title() + " was removed");
        else if (pairing.alignment.isMoved(partner) && !inB.contains({partner, aspect}))
            causes.push_back(pairing.b.steps[partner].title() + " moved");
    }
    std::set<std::string> seen;
    std::erase_if(causes, [&](const std::string& cause) { return !seen.insert(cause).second; });
    return causes;
}

std::string inputClause(const Pairing& pairing, int a, int b, Aspect aspect)
{
    const Shape& input = pairing.b.steps[b].layer->input;
    const std::int64_t from = elementCount(aspectOf(pairing.a.steps[a].layer->input, aspect));
    const std::int64_t to = elementCount(aspectOf(input, aspect));
    std::vector<std::string> causes = causesOfInput(pairing, a, b, aspect);
    if (causes.empty() || pairing.alignment.isMoved(b))
        causes = {"it now follows " + pairing.b.titleOf(pairing.b.steps[b].sources.front())};
    const char* unit = aspect == Aspect::Channels ? " channels" : " positions";
    return fmt::format("its input {} from {} to {}{} ({})", to > from ? "grew" : "shrank", formatCount(from),
                       formatCount(to), input.size() > 1 ? unit : "", listed(causes, 3));
}

/// Whether a step would have other tensors under those conditions. None if it would not work under them.
std::optional<bool> hasOtherTensors(const Plan& plan, const Step& step, const std::optional<WhatIf>& then)
{
    const std::optional<WhatIf> now = whatIf(plan, *step.layer, step.layer->settings, step.layer->input);
    return now && then ? std::optional(now->tensors != then->tensors) : std::nullopt;
}

bool isCostly(const SettingChange& change, const Pairing& pairing, int a, int b)
{
    if (change.key == "type" || change.key == "shares" || change.isLink)
        return !change.isLink;
    const auto resizes = [&](const Outline& outline, int index, const Step& partner) {
        const Step& step = outline.steps[index];
        return hasOtherTensors(*outline.plan, step, withValueOf(*outline.plan, step, partner, change.key));
    };
    if (const std::optional<bool> forwards = resizes(pairing.a, a, pairing.b.steps[b]))
        return *forwards;
    return resizes(pairing.b, b, pairing.a.steps[a]).value_or(true);
}

/// Whether the number of positions bears on the tensors, as it does on a position embedding.
bool paysForPositions(const Pairing& pairing, int a, int b)
{
    const Step& after = pairing.b.steps[b];
    Shape formerPositions = pairing.a.steps[a].layer->input;
    formerPositions.back() = after.layer->input.back();
    const Plan& plan = *pairing.b.plan;
    return formerPositions.size() == after.layer->input.size() &&
           hasOtherTensors(plan, after, whatIf(plan, *after.layer, after.layer->settings, formerPositions)) == true;
}

} // namespace

Reasons reasonsFor(const Pairing& pairing, int a, int b)
{
    const Step& before = pairing.a.steps[a];
    const Step& after = pairing.b.steps[b];
    const bool hasTensors = before.parameters > 0 || after.parameters > 0;
    Reasons reasons;
    for (const SettingChange& change : settingChanges(pairing, a, b))
        (hasTensors && isCostly(change, pairing, a, b) ? reasons.costly : reasons.free).push_back(change.clause());
    if (hasTensors && before.layer->input.back() != after.layer->input.back())
        reasons.costly.push_back(inputClause(pairing, a, b, Aspect::Channels));
    if (hasTensors && paysForPositions(pairing, a, b))
        reasons.costly.push_back(inputClause(pairing, a, b, Aspect::Positions));
    // A window may have gained an axis, for one.
    if (reasons.costly.empty() && before.parameters != after.parameters)
        reasons.costly.push_back(fmt::format("its input changed from {} to {}", formatShape(before.layer->input),
                                             formatShape(after.layer->input)));
    return reasons;
}

} // namespace strata
