#pragma once

#include "data/sources/Part.h"

namespace strata::data {

/// The names that a data set's folder gives the values of its masks: in the "labels" of a dataset.json, as the
/// Decathlon and nnU-Net write them, or in a classes.csv with a "name" beside a "value" or a colour. A fault is only a
/// warning.
MaskNames readMaskNames(const std::filesystem::path& folder, const Request& request);

} // namespace strata::data
