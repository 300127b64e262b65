#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace strata {

/// Where a sample lies in a time series.
struct SeriesWindow {
    /// It is empty where the file holds only one.
    std::string series;
    /// These count and name the last step that the model sees.
    std::int64_t step = 0;
    std::string time;
    /// The times of the first step that it sees and of the last that it predicts, in seconds or the column's own unit.
    double start = 0;
    double end = 0;
    /// Each target's value at that last step.
    std::vector<float> lastValues;
};

} // namespace strata
