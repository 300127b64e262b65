#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace strata {

/// What a model made of one sample, beside the truth.
struct ScoredSample {
    /// Indexes into TaskType::names(): one class, the outputs that are on, or the characters. None for numbers.
    std::vector<int> predicted;
    std::vector<int> truth;
    /// For each of TaskType::names(): a probability, or for mse the output itself. None for text.
    std::vector<float> outputs;
    /// For numbers.
    std::vector<float> targets;
    /// For masks, for each class: the pixels that it has, that it was given, and both.
    std::vector<std::array<std::int64_t, 3>> overlaps;
    /// False for a sample that came without a label.
    bool hasTruth = true;
    std::optional<double> confidence;

    /// Of a sample that was scored: its loss, and the Dataset's number for it.
    float loss = 0;
    std::uint32_t row = 0;
};

/// What was there, and what the model took it for.
struct Reading {
    /// In place of either: the model missed something, or made something up.
    static constexpr int nothing = -1;

    int truth = nothing;
    int predicted = nothing;

    bool isRight() const { return truth == predicted; }

    auto operator<=>(const Reading&) const = default;
};

/// Lines two texts up, with as few readings wrong as can be: their edit distance.
std::vector<Reading> alignTexts(const std::vector<int>& truth, const std::vector<int>& predicted);

} // namespace strata
