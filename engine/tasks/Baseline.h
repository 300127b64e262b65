#pragma once

#include <map>
#include <string>

namespace strata {

/// The scores of an answer that takes no learning, on the very samples that a model is scored on.
struct Baseline {
    /// It can begin a clause: `always answering "bees"`, "repeating the last value".
    std::string rule;
    /// They go by the name of their Metric, and are empty where there is no baseline.
    std::map<std::string, double> metrics;

    /// Returns the name of a main metric in which these scores are no better, or an empty one.
    std::string unbeatenIn(const std::map<std::string, double>& scores) const;
    /// Gives a sentence with both figures: `The accuracy is 51.00%, where always answering "bees" gives 54.25%.`
    std::string compare(const std::string& metric, double score) const;

    bool operator==(const Baseline&) const = default;
};

} // namespace strata
