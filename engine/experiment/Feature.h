#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace strata {

/// How one column of a table reaches the network, as the training split decided.
struct Feature {
    std::string column;
    /// Of a column of words. Each has an input of its own, and one more input stands for all others.
    std::optional<std::vector<std::string>> categories;
    /// What a gap in a column of numbers becomes.
    float fill = 0;
    /// Whether a last input is 1 where the cell is a gap.
    bool flagsGaps = false;

    /// How many inputs it takes.
    std::int64_t width() const { return (categories ? std::ssize(*categories) + 1 : 1) + (flagsGaps ? 1 : 0); }

    bool operator==(const Feature&) const = default;
};

std::int64_t encodedWidth(const std::vector<Feature>& features);

} // namespace strata
