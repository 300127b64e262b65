#include "diff/Pairing.h"

#include "graph/Links.h"
#include "layers/Catalogue.h"

#include <fmt/core.h>

#include <set>

namespace strata {
namespace {

using Step = Outline::Step;

std::string placeKey(const Step& step)
{
    return step.type() + " " + step.layer->path;
}

std::string settingsKey(const Step& step)
{
    std::string key = step.type();
    for (const Setting& setting : step.layer->settings.schema().settings)
        key += "|" + (isLink(setting) ? "" : formatValue(step.layer->settings.value(setting.key)));
    return key;
}

std::string nameAndSettingsKey(const Step& step)
{
    return step.name + " " + settingsKey(step);
}

std::string tensorsKey(const Step& step)
{
    return step.parameters == 0 ? "" : fmt::format("{} {}", step.parameters, settingsKey(step));
}

/// A step with its texts as numbers, since every step of one model meets every step of the other.
struct Traits {
    LayerFamily family = LayerFamily::Container;
    int type = 0;
    int settings = 0;
    int shapes = 0;
    int name = 0;
    int scope = 0;
    int place = 0;
    std::int64_t parameters = 0;
    /// Its name was chosen by someone.
    bool named = false;
    /// The other model has a layer of that name in the same place, so it can be no other.
    bool pinned = false;
};

std::vector<Traits> traitsOf(const Outline& outline, const Outline& other, std::map<std::string, int>& numbers)
{
    const auto number = [&](const std::string& text) {
        return numbers.try_emplace(text, static_cast<int>(numbers.size())).first->second;
    };
    std::set<std::string> otherPlaces;
    for (const Step& step : other.steps)
        otherPlaces.insert(placeKey(step));

    std::vector<Traits> traits;
    traits.reserve(outline.steps.size());
    for (const Step& step : outline.steps) {
        const bool named = !hasDefaultName(step);
        traits.push_back({.family = typeOf(step.layer->settings).family,
                          .type = number(step.type()),
                          .settings = number(settingsKey(step)),
                          .shapes = number(formatShape(step.layer->input) + " " + formatShape(step.layer->output)),
                          .name = number(step.name),
                          .scope = number(step.scope),
                          .place = number(placeKey(step)),
                          .parameters = step.parameters,
                          .named = named,
                          .pinned = named && otherPlaces.contains(placeKey(step))});
    }
    return traits;
}

int likenessOfTraits(const Traits& a, const Traits& b)
{
    if (a.family != b.family || ((a.pinned || b.pinned) && a.place != b.place))
        return 0;
    const auto points = [](bool same, int worth) { return same ? worth : 0; };
    const int place =
        points(a.name == b.name, a.named ? 8 : 1) + points(a.scope == b.scope, 1) + points(a.place == b.place, 1);
    const int substance = points(a.type == b.type, 3) + points(a.settings == b.settings, 5) +
                          points(a.shapes == b.shapes, 2) + points(a.parameters > 0 && a.parameters == b.parameters, 3);
    // Where two layers swap places, the one without tensors is the one that moved.
    return (1 + place + substance) * (a.parameters > 0 ? 2 : 1);
}

} // namespace

Pairing pairLayers(Outline a, Outline b)
{
    std::map<std::string, int> numbers;
    const std::vector<Traits> traitsA = traitsOf(a, b, numbers);
    const std::vector<Traits> traitsB = traitsOf(b, a, numbers);
    Alignment alignment(a.size(), b.size(),
                        [&](int inA, int inB) { return likenessOfTraits(traitsA[inA], traitsB[inB]); });
    for (const auto key : {placeKey, nameAndSettingsKey, tensorsKey})
        alignment.pairLeftovers([&](int inA) { return key(a.steps[inA]); }, [&](int inB) { return key(b.steps[inB]); });
    return {std::move(a), std::move(b), std::move(alignment)};
}

bool hasDefaultName(const Step& step)
{
    const std::string stem = step.type() + "_";
    return step.name == step.type() ||
           (step.name.starts_with(stem) && step.name.find_first_not_of("0123456789", stem.size()) == std::string::npos);
}

} // namespace strata
