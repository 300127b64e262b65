#pragma once

#include "data/sources/Part.h"

namespace strata::data {

/// Returns the time column of a table that is plainly a time series: its rows come at even steps, and its numbers
/// follow from those before. Sales with their dates are none.
std::optional<int> timeColumnOfSeries(const Table& table, const Request& request);

/// Cuts a table into windows, each labelled with the steps that follow it. Throws InputError.
Part readSeries(const Table& table, const Request& request);

} // namespace strata::data
