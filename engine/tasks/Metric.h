#pragma once

#include <string>
#include <string_view>

namespace strata {

/// What is known of one measure of a model, whether Strata logged it or another program did.
struct Metric {
    enum class Direction { Unknown, HigherIsBetter, LowerIsBetter };

    /// As in metrics.csv, after the slash: "cer".
    std::string name;
    /// As a heading: "Character error rate".
    std::string title;
    Direction direction = Direction::Unknown;
    /// It is a share of 1, and is printed in percent.
    bool isShare = false;
    /// Of the validated metrics that have a direction, that with the highest priority decides the best checkpoint.
    int priority = 0;
    /// Lists of metrics are sorted by this.
    int placeInList = 2;

    bool hasDirection() const { return direction != Direction::Unknown; }
    /// Turns a value so that higher is better. Without a direction it is NaN, which neither wins nor loses.
    double merit(double value) const;
    /// The title within a sentence: "character error rate", "AUC".
    std::string phrase() const;
    /// The value as people quote it: "90.12%", "0.2731".
    std::string format(double value) const;
};

/// Takes a name with or without the part before the slash. One that is not Strata's own, such as "validation/mean_iou"
/// from an imported log, has the direction of the well-known measure that it names, or else none.
Metric metricNamed(std::string_view name);

} // namespace strata
