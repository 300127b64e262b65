#pragma once

#include "data/formats/Sample.h"

#include <string_view>

namespace strata::data {

/// Turns and mirrors a volume, and its mask and geometry with it, so that i, j and k point as the three letters say.
/// A sample that does not know its orientation stays as it is.
Sample reoriented(Sample sample, std::string_view orientation);

} // namespace strata::data
