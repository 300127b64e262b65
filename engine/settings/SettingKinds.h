#pragma once

#include "settings/Settings.h"

/// Short ways to write a catalogue's entries.
namespace strata::setting {

constexpr Range positive{.low = 0, .excludesLow = true};
constexpr Range notNegative{.low = 0};
constexpr Range belowOne{.low = 0, .high = 1, .excludesHigh = true};

inline Setting make(SettingKind kind, std::string key, std::string label, Value initial, Range range, std::string help)
{
    return {.key = std::move(key),
            .label = std::move(label),
            .help = std::move(help),
            .kind = kind,
            .initial = std::move(initial),
            .range = range};
}

inline Setting flag(std::string key, std::string label, bool initial, std::string help)
{
    return make(SettingKind::Flag, std::move(key), std::move(label), initial, {}, std::move(help));
}

inline Setting integer(std::string key, std::string label, Value initial, Range range, std::string help)
{
    return make(SettingKind::Integer, std::move(key), std::move(label), std::move(initial), range, std::move(help));
}

inline Setting number(std::string key, std::string label, Value initial, Range range, std::string help)
{
    return make(SettingKind::Number, std::move(key), std::move(label), std::move(initial), range, std::move(help));
}

/// The first choice is the default.
inline Setting choice(std::string key, std::string label, std::vector<std::string> choices, std::string help)
{
    Setting made = make(SettingKind::Choice, std::move(key), std::move(label), choices.front(), {}, std::move(help));
    made.choices = std::move(choices);
    return made;
}

inline Setting required(Setting optional)
{
    optional.required = true;
    return optional;
}

} // namespace strata::setting
