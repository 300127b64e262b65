#pragma once

#include "data/formats/Times.h"
#include "data/sources/Part.h"

/// Puts the rows of a table in the order of time.
namespace strata::data {

/// The steps of one series, without holes.
struct Timeline {
    static constexpr int missing = -1;

    std::string name;
    /// For each step, the table's row or else `missing`, and its moment.
    std::vector<int> rows;
    std::vector<double> moments;
};

/// The column that tells several series apart: none if no time comes twice, or if no column accounts for that.
std::optional<int> findSeriesColumn(const Table& table, const Times& times, int timeColumn);

/// A pause of several `step`s becomes missing steps, but no more than `mostMissing`. Throws InputError if a series has
/// the same time again and again.
std::vector<Timeline> timelinesOf(const Table& table, const Times& times, std::optional<int> seriesColumn, double step,
                                  int mostMissing, Remarks& remarks);

/// How a series repeats itself, once its trend is taken out. Values may be NaN.
struct Seasonality {
    /// In steps. It is 0 without a season.
    int period = 0;
    /// The correlation with the value one step or one period before, whichever is higher, trend included.
    double memory = 0;
};

Seasonality seasonalityOf(std::vector<double> values);

} // namespace strata::data
