#pragma once

#include <string>

namespace strata {

/// The Python classes and functions, for what torch.nn lacks, that `code` calls.
std::string pyTorchHelpersFor(const std::string& code);

} // namespace strata
