#pragma once

#include "model/Data.h"
#include "model/Json.h"

namespace strata {

Data readData(const JsonNode& node);

/// An object, which is empty for no data.
Json writeData(const Data& data, Defaults defaults);

} // namespace strata
