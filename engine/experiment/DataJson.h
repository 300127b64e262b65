#pragma once

#include "experiment/Data.h"
#include "settings/Json.h"

namespace strata {

/// Corrections that lie in a file of their own are left to the caller.
Data readData(const JsonNode& node);
Corrections readCorrections(const JsonNode& list);

/// An object, which is empty for no data.
Json writeData(const Data& data, Defaults defaults);

} // namespace strata
