#pragma once

#include "data/sources/Part.h"

namespace strata::data {

/// Opens each of a source's paths in the format that its content shows, joins the index, and applies the filter.
/// Parts of the source's own splits that the request does not want are left out. Throws InputError, also for an
/// option that does not apply.
std::vector<Part> openPaths(const std::vector<std::string>& paths, Request request);

} // namespace strata::data
