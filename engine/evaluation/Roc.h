#pragma once

#include <optional>
#include <vector>

namespace strata {

/// What a threshold on one score can do: the share of positives that it finds, by the share of false alarms.
struct Roc {
    struct Sample {
        float score = 0;
        bool positive = false;
    };

    struct Point {
        double falseAlarms = 0;
        double found = 0;

        bool operator==(const Point&) const = default;
    };

    /// Its corners, from (0, 0) to (1, 1).
    std::vector<Point> points;
    double area = 0;
};

/// None unless there are both positives and negatives, and no score is NaN.
std::optional<Roc> rocOf(std::vector<Roc::Sample> samples);

} // namespace strata
