#pragma once

#include "core/MaskValue.h"
#include "core/Shape.h"

#include <functional>
#include <vector>

namespace strata {

/// Labels are held as people wrote them. This leads from those to what the network puts out, and back.
struct LabelCoding {
    using Reordering = std::function<std::vector<int>(const std::vector<int>&)>;

    /// For mse: one for all outputs, or one for each place on the output's last axis.
    std::vector<double> means{0};
    std::vector<double> deviations{1};
    /// For ctc, whose steps run from the left whichever way the script does.
    Reordering inDrawnOrder = std::identity();
    Reordering inReadingOrder = std::identity();

    /// `at` is the value's place among the outputs of a sample, or of a batch.
    float scaled(float target, std::size_t at) const
    {
        return static_cast<float>((target - means[at % means.size()]) / deviations[at % deviations.size()]);
    }
    float inOwnUnits(float output, std::size_t at) const
    {
        return static_cast<float>(output * deviations[at % deviations.size()] + means[at % means.size()]);
    }
};

/// In a text that is scored, it stands for a character that the alphabet lacks. No reading has it: it is the blank.
constexpr int unknownCharacter = 0;

/// Samples as the network is fed them. Of the four kinds of label, the one that the loss reads is filled;
/// a batch to predict has none.
struct Batch {
    int samples = 0;
    /// Of one sample: the model's input, except for a text line that is read at its natural width.
    Shape shape;
    std::vector<float> inputs;

    /// For cross_entropy: one a sample.
    std::vector<int> classes;
    /// For mse and binary_cross_entropy: a value for each output of each sample, in its own units.
    std::vector<float> targets;
    /// For ctc: characters as class numbers, from 1, in reading order.
    std::vector<std::vector<int>> texts;
    /// For a model that labels every pixel: a class for each pixel of each sample.
    std::vector<PixelClass> masks;

    /// For ctc: each line's own width, before padding. Empty where all lines fill the input.
    std::vector<int> widths;

    LabelCoding coding;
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
