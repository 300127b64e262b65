#pragma once

#include "graph/Plan.h"

namespace strata {

/// Fills in Plan::outputActivations, and marks their nodes. The plan must be sound.
void findOutputActivations(Plan& plan);

} // namespace strata
