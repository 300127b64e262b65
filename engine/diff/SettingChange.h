#pragma once

#include "diff/Pairing.h"

#include <optional>

namespace strata {

/// A setting in which a layer differs from its partner, with both values as people read them.
struct SettingChange {
    std::string key;
    std::string from;
    std::string to;
    bool isLink = false;

    /// "64 → 128 filters"
    std::string brief() const;
    /// "it went from 64 to 128 filters"
    std::string clause() const;
};

/// A change of type comes first, with the key "type". A link has changed only if it leads to another layer, not if
/// that layer has another path.
std::vector<SettingChange> settingChanges(const Pairing& pairing, int a, int b);

/// The shapes that a layer would have under other conditions.
struct WhatIf {
    Shape output;
    std::vector<Shape> tensors;
};

/// Plans a layer again, with other settings or another input. Gives none if it would not work so. Since types are tried
/// out like this rather than listed, the diff explains the settings of any type.
std::optional<WhatIf> whatIf(const Plan& plan, const PlannedLayer& layer, const Settings& settings, const Shape& input);

} // namespace strata
