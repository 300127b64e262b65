#pragma once

#include "experiment/Data.h"
#include "settings/Json.h"

namespace strata {

Data readData(const JsonNode& node);

/// An object, which is empty for no data.
Json writeData(const Data& data, Defaults defaults);

} // namespace strata
