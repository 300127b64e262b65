#pragma once

#include "data/sources/Part.h"

/// Sees to it that a source's options all count, and that what they left open is found out only once.
namespace strata::data {

/// Throws InputError, naming the first option that none of a source's parts has read.
void requireOptionsApply(const Request& request, std::span<const Part> parts);

/// Adds what the readers of all of a source's parts found out alike.
void resolveOptions(Settings& options, std::span<const Part> parts, const Data& data);

} // namespace strata::data
