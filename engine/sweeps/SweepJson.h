#pragma once

#include "sweeps/Sweep.h"

/// The stored forms of a sweep. Each parser throws InputError naming `source`, and passes over keys that it does not
/// know, so that a format can gain some.
namespace strata {

/// The version that this Strata writes, of both files. It reads every version up to it.
constexpr int sweepFormat = 2;

/// What `strata-cli sweep` keeps beside its runs.
constexpr const char* sweepFile = "sweep.json";

std::string formatSweep(const Sweep& sweep);
Sweep parseSweep(std::string_view text, const std::string& source);

/// The window's queue, in its order.
std::string formatQueue(const std::vector<Sweep>& sweeps);
std::vector<Sweep> parseQueue(std::string_view text, const std::string& source);

/// What `strata-cli sweep --json` prints: the trials, each variant's means, and the best of them.
std::string formatResults(const Sweep& sweep);

} // namespace strata
