#pragma once

#include "core/Batch.h"
#include "experiment/Data.h"

namespace strata::data {

/// The scaling of targets and the order of characters, as a Dataset has resolved them.
LabelCoding labelCodingOf(const Data& resolved);

} // namespace strata::data
