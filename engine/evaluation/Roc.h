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

/// Gathers one ROC without sorting the negatives, of which a class among many has nearly all samples.
class RocTally {
public:
    explicit RocTally(std::vector<float> positives);

    void addNegative(float score)
    {
        if (m_levels.empty() || score < m_levels.front())
            ++m_negatives.front();
        else
            place(score);
    }

    /// None unless there are both positives and negatives, and no score is NaN.
    std::optional<Roc> curve() const;

private:
    void place(float score);

    /// The different scores of the positives, rising, and how many have each.
    std::vector<float> m_levels;
    std::vector<double> m_positives;
    /// Those below the first level, at it, between it and the next, and so on.
    std::vector<double> m_negatives;
    bool m_hasNaN = false;
};

/// None unless there are both positives and negatives, and no score is NaN.
std::optional<Roc> rocOf(const std::vector<Roc::Sample>& samples);

} // namespace strata
