#pragma once

#include "core/Batch.h"

#include <span>
#include <vector>

namespace strata {

/// The steps of `output` that count for one line of a batch.
int stepsOf(const Batch& batch, int sample, const Shape& output);

/// Reads a text from a line's logits, [steps, classes], where class 0 is CTC's blank.
/// A `beamWidth` of 1 takes the best class at each step. A wider beam looks for the text whose paths sum highest.
std::vector<int> decodeText(std::span<const float> logits, int classes, int beamWidth);

/// The probabilities that one row of logits stands for.
std::vector<double> softmax(std::span<const float> logits);

} // namespace strata
