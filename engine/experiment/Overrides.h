#pragma once

#include "settings/Json.h"

namespace strata {

/// Applies "dotted.key=VALUE" to an experiment's JSON. VALUE is JSON, or else a string; null takes the key away.
/// In a list, a step of the key is an index from 0 or a layer's name. Throws InputError.
void applyOverride(Json& experiment, const std::string& assignment);

/// The same for a key and a value that are apart. Its messages give the cause alone.
void setDotted(Json& experiment, const std::string& dottedKey, const std::string& text);

} // namespace strata
