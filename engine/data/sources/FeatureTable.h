#pragma once

#include "data/sources/Part.h"

namespace strata::data {

/// A table whose rows are the samples. Unless the request brings an encoding, the part's features only say which
/// columns hold words: see corpus/Encoding.h.
Part readFeatureTable(const Table& table, const Request& request);

} // namespace strata::data
