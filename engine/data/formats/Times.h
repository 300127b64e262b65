#pragma once

#include "data/formats/Table.h"

namespace strata::data {

/// A column of dates, times or numbers, as moments.
struct Times {
    /// It is a pattern for strptime(), or "number".
    std::string format;
    /// Seconds since 1970, or the numbers themselves. NaN for a cell that is no time.
    std::vector<double> values;
};

/// Reads a column in `format`, or with an empty one in that which suits it best. A time of day and a zone may follow
/// any date. Returns none unless nearly all of the column can be read.
std::optional<Times> readTimes(const Table& table, int column, const std::string& format);

/// How evenly some moments follow each other.
struct Cadence {
    /// The median pause between them.
    double step = 0;
    /// The share of the pauses that are about that long, as months are.
    double evenShare = 0;
};

/// Moments that come twice count once, and NaN not at all.
Cadence cadenceOf(std::vector<double> moments);

} // namespace strata::data
