#pragma once

#include <string>
#include <vector>

namespace strata {

/// The defaults that have changed since the runs and sweeps of format 1 were stored, as overrides that restore them.
/// They come before the user's own, so that such a run goes on as it was trained unless it is told otherwise.
std::vector<std::string> format1Defaults();

} // namespace strata
