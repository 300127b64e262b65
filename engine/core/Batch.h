#pragma once

#include "core/Shape.h"

#include <vector>

namespace strata {

/// Samples as the network is fed them. Of the three kinds of label, the one that the loss reads is filled;
/// a batch to predict has none.
struct Batch {
    int samples = 0;
    /// Of one sample: the model's input, except for a text line that is read at its natural width.
    Shape shape;
    std::vector<float> inputs;

    /// For cross_entropy: one a sample.
    std::vector<int> classes;
    /// For mse and binary_cross_entropy: a value for each output of each sample.
    std::vector<float> targets;
    /// For ctc: characters as class numbers, from 1.
    std::vector<std::vector<int>> texts;

    /// For ctc: each line's own width, before padding. Empty where all lines fill the input.
    std::vector<int> widths;
};

/// The steps of the network's output that a line covers, which are all that the loss and decoding see.
constexpr int ownSteps(int steps, int width, int fullWidth)
{
    return static_cast<int>(ceilDivide<std::int64_t>(std::int64_t{steps} * width, fullWidth));
}

/// The fewest steps in which CTC can spell a text: a blank must part each doubled letter.
inline int stepsNeeded(const std::vector<int>& text)
{
    int steps = static_cast<int>(text.size());
    for (std::size_t at = 1; at < text.size(); ++at)
        steps += text[at] == text[at - 1] ? 1 : 0;
    return steps;
}

} // namespace strata
