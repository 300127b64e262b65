#include "diff/SettingChange.h"

#include "core/Text.h"
#include "diff/Wording.h"
#include "graph/Links.h"
#include "layers/Catalogue.h"
#include "layers/LayerRule.h"

#include <fmt/format.h>

#include <algorithm>

namespace strata {
namespace {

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
    if (!layer.window.empty() && (key == "kernel" || key == "size"))
        return alongAxes(layer.window, &WindowAxis::size);
    if (!layer.window.empty() && (key == "stride" || key == "dilation"))
        return alongAxes(layer.window, key == "stride" ? &WindowAxis::stride : &WindowAxis::dilation);
    const Value value = key == "frozen" ? Value(layer.frozen) : layer.settings.value(key);
    if (const auto* flag = std::get_if<bool>(&value))
        return *flag ? "on" : "off";
    if (const auto* count = std::get_if<std::int64_t>(&value))
        return formatCount(*count);
    return formatValue(value);
}

bool isCount(const std::string& key)
{
    return isAnyOf(key, {"filters", "units", "groups", "heads"});
}

std::vector<int> linkedSteps(const Outline::Step& step, const std::string& key)
{
    const auto found = step.links.find(key);
    return found == step.links.end() ? std::vector<int>() : found->second;
}

std::string titlesOf(const Outline& outline, const std::vector<int>& steps)
{
    std::vector<std::string> titles(steps.size());
    std::ranges::transform(steps, titles.begin(), [&](int step) { return outline.titleOf(step); });
    return listed(titles);
}

std::optional<SettingChange> linkChange(const Pairing& pairing, int a, int b, const std::string& key)
{
    const std::vector<int> before = linkedSteps(pairing.a.steps[a], key);
    const std::vector<int> after = linkedSteps(pairing.b.steps[b], key);
    const auto arePartners = [&](int inA, int inB) {
        return inA == Outline::input || inB == Outline::input ? inA == inB : pairing.alignment.inB(inA) == inB;
    };
    if (std::ranges::equal(before, after, arePartners))
        return {};
    return SettingChange{key, titlesOf(pairing.a, before), titlesOf(pairing.b, after), true};
}

} // namespace

std::string SettingChange::brief() const
{
    if (isLink)
        return clause();
    return isCount(key) ? fmt::format("{} → {} {}", from, to, key) : fmt::format("{} {} → {}", key, from, to);
}

std::string SettingChange::clause() const
{
    if (isLink) {
        const char* verb = key == "like" ? "takes the size of" : "reads";
        return fmt::format("it {} {} {}", to.empty() ? "no longer" : "now", key == "with" ? "merges with" : verb,
                           to.empty() ? from : to);
    }
    if (key == "shares")
        return to.empty() ? "it no longer shares the tensors of " + from : "it shares the tensors of " + to;
    static const std::map<std::string, std::string> parts{{"bias", "bias"},
                                                          {"scale", "scale"},
                                                          {"center", "shift"},
                                                          {"class_token", "class token"},
                                                          {"positions", "position embedding"}};
    if (parts.contains(key))
        return (to == "on" ? "it gained a " : "it lost its ") + parts.at(key);
    if (isAnyOf(key, {"bidirectional", "causal", "frozen"}))
        return (to == "on" ? "it is now " : "it is no longer ") + key;
    if (isCount(key))
        return fmt::format("it went from {} to {} {}", from, to, key);
    return fmt::format("its {} changed from {} to {}", key, from.empty() ? "none" : from, to.empty() ? "none" : to);
}

std::vector<SettingChange> settingChanges(const Pairing& pairing, int a, int b)
{
    const PlannedLayer& before = *pairing.a.steps[a].layer;
    const PlannedLayer& after = *pairing.b.steps[b].layer;
    std::vector<SettingChange> changes;
    if (before.settings.type() != after.settings.type())
        changes.push_back({"type", before.settings.type(), after.settings.type()});
    for (const Setting& setting : after.settings.schema().settings) {
        const Setting* counterpart = before.settings.schema().find(setting.key);
        if (!counterpart || counterpart->kind != setting.kind || counterpart->choices != setting.choices)
            continue;
        if (isLink(setting)) {
            if (std::optional<SettingChange> change = linkChange(pairing, a, b, setting.key))
                changes.push_back(std::move(*change));
            continue;
        }
        SettingChange change{setting.key, effectiveValue(before, setting.key), effectiveValue(after, setting.key)};
        const bool bothShare = setting.key == "shares" && !change.from.empty() && !change.to.empty();
        const bool padsAlike = setting.key == "padding" && !before.window.empty() && before.window == after.window;
        const bool onlyGainedAxes =
            isAnyOf(setting.key, {"stride", "dilation"}) && before.window.size() != after.window.size();
        if (change.from != change.to && !bothShare && !padsAlike && !onlyGainedAxes)
            changes.push_back(std::move(change));
    }
    return changes;
}

std::optional<WhatIf> whatIf(const Plan& plan, const PlannedLayer& layer, const Settings& settings, const Shape& input)
try {
    LayerRule rule(settings, input);
    for (const int node : layer.inputs)
        rule.inputs.push_back(rule.inputs.empty() && layer.lists.empty() ? input : plan.outputOf(node));
    for (const PlannedLink& link : layer.links) {
        if (link.setting == "like")
            rule.like = plan.outputOf(link.node);
    }
    typeOf(settings).plan(rule);
    WhatIf result{.output = rule.output, .tensors = std::vector<Shape>(rule.tensors.size())};
    std::ranges::transform(rule.tensors, result.tensors.begin(), &PlannedTensor::shape);
    return result;
} catch (const Problem&) {
    return {};
}

} // namespace strata
