#pragma once

#include "data/formats/Array.h"

namespace strata::data {

bool isNpy(std::string_view head);

/// NumPy's format, with numbers, booleans or texts. The first axis counts the items.
Array openNpy(const Bytes& bytes);

/// What comes before the values in an .npy file. `type` is NumPy's, such as "<f4".
std::string npyHeader(std::string_view type, const std::vector<std::int64_t>& sizes);

} // namespace strata::data
