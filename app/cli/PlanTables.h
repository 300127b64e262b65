#pragma once

#include "graph/Plan.h"

namespace strata::cli {

/// Prints a table of the layers and one of their tensors. Copies of a block that are alike appear once.
void printPlanTables(const Plan& plan);

} // namespace strata::cli
