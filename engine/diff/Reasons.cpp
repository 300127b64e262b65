#include "diff/Reasons.h"

#include "core/Text.h"
#include "diff/Wording.h"
#include "layers/Catalogue.h"
#include "layers/LayerRule.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace strata {
namespace {

using Step = Outline::Step;

bool isAnyOf(std::string_view word, std::initializer_list<std::string_view> words)
{
    return std::ranges::find(words, word) != words.end();
}

std::string alongAxes(const Window& window, int WindowAxis::* member)
{
    Shape sizes(window.size());
    std::ranges::transform(window, sizes.begin(), member);
    return formatShape(sizes);
}

/// A setting as it takes effect, so that 3 and [3, 3] are one kernel and a frozen block freezes its layers.
std::string effectiveValue(const PlannedLayer& layer, const std::string& key)
{
    if (key == "kernel" || key == "size")
        return alongAxes(layer.window, &WindowAxis::size);
    if (key == "stride" || key == "dilation")
        return alongAxes(layer.window, key == "stride" ? &WindowAxis::stride : &WindowAxis::dilation);
    const Value value = key == "frozen" ? Value(layer.frozen) : layer.settings.value(key);
    if (const auto* flag = std::get_if<bool>(&value))
        return *flag ? "on" : "off";
    if (const auto* count = std::get_if<std::int64_t>(&value))
        return formatCount(*count);
    return formatValue(value);
}

struct SettingChange {
    std::string key;
    std::string from;
    std::string to;

    bool isCount() const { return isAnyOf(key, {"filters", "units", "groups"}); }

    /// "64 → 128 filters"
    std::string brief() const
    {
        return isCount() ? fmt::format("{} → {} {}", from, to, key) : fmt::format("{} {} → {}", key, from, to);
    }

    std::string clause() const
    {
        if (key == "shares")
            return to.empty() ? "it no longer shares the tensors of " + from : "it shares the tensors of " + to;
        if (isAnyOf(key, {"bias", "scale", "center"}))
            return (to == "on" ? "it gained a " : "it lost its ") + (key == "center" ? "shift" : key);
        if (isAnyOf(key, {"bidirectional", "frozen"}))
            return (to == "on" ? "it is now " : "it is no longer ") + key;
        if (isCount())
            return fmt::format("it went from {} to {} {}", from, to, key);
        return fmt::format("its {} changed from {} to {}", key, from, to);
    }
};

/// A change of type comes first, with the key "type".
std::vector<SettingChange> settingChanges(const PlannedLayer& a, const PlannedLayer& b)
{
    std::vector<SettingChange> changes;
    if (a.settings.type() != b.settings.type())
        changes.push_back({"type", a.settings.type(), b.settings.type()});
    for (const Setting& setting : b.settings.schema().settings) {
        if (!a.settings.schema().find(setting.key))
            continue;
        SettingChange change{setting.key, effectiveValue(a, setting.key), effectiveValue(b, setting.key)};
        const bool bothShare = setting.key == "shares" && !change.from.empty() && !change.to.empty();
        const bool padsAlike = setting.key == "padding" && a.window == b.window;
        const bool onlyGainedAxes = isAnyOf(setting.key, {"stride", "dilation"}) && a.window.size() != b.window.size();
        if (change.from != change.to && !bothShare && !padsAlike && !onlyGainedAxes)
            changes.push_back(std::move(change));
    }
    return changes;
}

/// The two halves of a shape, which different layers decide.
enum class Aspect { Channels, Positions };

Shape aspectOf(const Shape& shape, Aspect aspect)
{
    return aspect == Aspect::Channels ? Shape{shape.back()} : Shape(shape.begin(), shape.end() - 1);
}

/// An aspect of a step's output.
using Origin = std::pair<int, Aspect>;

/// What that aspect follows from, beside the step's own settings.
std::vector<Origin> originsOf(const Outline& outline, const Origin& origin)
{
    const auto [index, aspect] = origin;
    const Step& step = outline.steps[index];
    const int source = std::ranges::max(step.sources, {}, [&](int each) { return outline.outputOf(each).size(); });
    if (aspect == Aspect::Positions)
        return step.layer->output.size() == 1 ? std::vector<Origin>() : std::vector<Origin>{{source, aspect}};
    const LayerFamily family = typeOf(step.layer->settings).family;
    if (choosesItsChannels(family))
        return {};
    if (family == LayerFamily::Reshape)
        return {{source, Aspect::Channels}, {source, Aspect::Positions}};
    if (step.layer->output.back() == outline.outputOf(source).back())
        return {{source, aspect}};
    std::vector<Origin> branches;
    branches.reserve(step.sources.size());
    for (const int branch : step.sources)
        branches.emplace_back(branch, aspect);
    return branches;
}

/// All that decides how many channels reach a step, from the earliest.
std::set<Origin> ancestry(const Outline& outline, int step)
{
    std::set<Origin> found;
    std::vector<Origin> pending = {{outline.steps[step].sources.front(), Aspect::Channels}};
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

bool decides(const SettingChange& change, const PlannedLayer& layer, Aspect aspect)
{
    if (aspect == Aspect::Channels)
        return isAnyOf(change.key, {"filters", "units", "bidirectional", "merge"});
    if (isAnyOf(change.key, {"kernel", "size", "dilation"}))
        return layer.settings.value("padding") != Value(std::string("same"));
    return isAnyOf(change.key, {"stride", "padding", "sequences"});
}

/// What a layer that both models have does differently to an aspect.
void addCauses(const Step& a, const Step& b, Aspect aspect, std::vector<std::string>& causes)
{
    if (a.type() != b.type() && aspectOf(a.layer->output, aspect) != aspectOf(b.layer->output, aspect) &&
        (a.layer->window.empty() || b.layer->window.empty()))
        causes.push_back(fmt::format("{}: {} → {}", b.title(), a.type(), b.type()));
    for (const SettingChange& change : settingChanges(*a.layer, *b.layer)) {
        if (decides(change, *b.layer, aspect))
            causes.push_back(b.title() + ": " + change.brief());
    }
}

/// Why the two steps get different numbers of channels.
std::vector<std::string> causesOfInput(const Pairing& pairing, int a, int b)
{
    const std::set<Origin> inA = ancestry(pairing.a, a);
    const std::set<Origin> inB = ancestry(pairing.b, b);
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
            addCauses(pairing.a.steps[partner], step, aspect, causes);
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

std::string inputClause(const Pairing& pairing, int a, int b)
{
    const int from = pairing.a.steps[a].layer->input.back();
    const Shape& input = pairing.b.steps[b].layer->input;
    std::vector<std::string> causes = causesOfInput(pairing, a, b);
    if (causes.empty() || pairing.alignment.isMoved(b)) {
        const int source = pairing.b.steps[b].sources.front();
        causes = {"it now follows " + (source == Outline::input ? "the input" : pairing.b.steps[source].title())};
    }
    return fmt::format("its input {} from {} to {}{} ({})", input.back() > from ? "grew" : "shrank", formatCount(from),
                       formatCount(input.back()), input.size() > 1 ? " channels" : "", listed(causes, 3));
}

/// Whether the layer would have other tensors with the other's value of a setting. None if it could not have that
/// value.
std::optional<bool> resizesTensors(const PlannedLayer& layer, const PlannedLayer& other, const std::string& key)
{
    const auto tensorsWith = [&](const Settings& settings) {
        LayerRule rule(settings, layer.input);
        rule.inputs = {layer.input};
        typeOf(settings).plan(rule);
        return rule.tensors;
    };
    try {
        const Settings changed = Settings(layer.settings).set(key, other.settings.value(key));
        return !std::ranges::equal(tensorsWith(layer.settings), tensorsWith(changed), {}, &PlannedTensor::shape,
                                   &PlannedTensor::shape);
    } catch (const Problem&) {
        return {};
    }
}

/// The types are tried out rather than listed, so this holds for the settings of any type.
bool isCostly(const SettingChange& change, const PlannedLayer& before, const PlannedLayer& after)
{
    if (change.key == "type" || change.key == "shares")
        return true;
    if (const std::optional<bool> forwards = resizesTensors(before, after, change.key))
        return *forwards;
    return resizesTensors(after, before, change.key).value_or(true);
}

} // namespace

Reasons reasonsFor(const Pairing& pairing, int a, int b)
{
    const Step& before = pairing.a.steps[a];
    const Step& after = pairing.b.steps[b];
    const bool hasTensors = before.parameters > 0 || after.parameters > 0;
    Reasons reasons;
    for (const SettingChange& change : settingChanges(*before.layer, *after.layer)) {
        const bool costly = hasTensors && isCostly(change, *before.layer, *after.layer);
        (costly ? reasons.costly : reasons.free).push_back(change.clause());
    }
    if (hasTensors && before.layer->input.back() != after.layer->input.back())
        reasons.costly.push_back(inputClause(pairing, a, b));
    return reasons;
}

} // namespace strata
