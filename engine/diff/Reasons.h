#pragma once

#include "diff/Pairing.h"

namespace strata {

/// How a layer differs from its partner, in clauses such as "its kernel changed from 3×3 to 5×5".
struct Reasons {
    /// What bears on its number of parameters. A changed input is traced to the layers that changed it.
    std::vector<std::string> costly;
    std::vector<std::string> free;
};

Reasons reasonsFor(const Pairing& pairing, int a, int b);

} // namespace strata
