#pragma once

#include "core/Batch.h"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace strata {

/// What a model gave for a batch, on the host.
struct BatchLogits {
    const Batch& batch;
    /// The shape of one sample's logits.
    const Shape& output;
    std::span<const float> values;

    std::span<const float> of(int sample) const;
};

/// What a task decodes from one sample's logits.
struct Prediction {
    /// The best class; the outputs that are on, for binary_cross_entropy; the characters, from 1 and in reading
    /// order, for ctc; the classes that have any pixel, for masks. Empty for mse.
    std::vector<int> labels;
    /// Probabilities, or for mse the outputs in the targets' own units, or each class's share of the pixels. Empty for
    /// ctc.
    std::vector<float> outputs;
    /// The probability of `labels`. None for mse.
    std::optional<double> confidence;
};

/// The data's words for a model's outputs.
struct Vocabulary {
    std::vector<std::string> classes;
    std::vector<std::string> targetColumns;
    /// Turns characters, numbered from 1, into text.
    std::function<std::string(const std::vector<int>&)> spell;

    /// An output that no class was given to goes by its number.
    std::string className(int output) const;
    /// Names outputs that each stand for themselves, after a table's target columns or else the classes.
    std::vector<std::string> outputNames(int outputs) const;
};

/// A prediction as people read it: a label, or else numbers.
struct WordedPrediction {
    std::string label;
    std::vector<float> numbers;
};

/// Classes were learnt as one output at 1 and the others at 0, or by a single output as 0 or 1.
int nearestClass(std::span<const float> outputs);
/// Empty unless the batch has a number for each output.
std::span<const float> targetsOf(const Batch& batch, int sample);

} // namespace strata
