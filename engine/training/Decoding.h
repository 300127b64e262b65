#pragma once

#include <span>
#include <vector>

namespace strata {

/// Reads a text from a line's raw scores, [steps, classes], where class 0 is CTC's blank.
/// A `beamWidth` of 1 takes the best class at each step. A wider beam looks for the text whose paths sum highest.
std::vector<int> decodeText(std::span<const float> scores, int classes, int beamWidth);

/// The probabilities that one row of scores stands for.
std::vector<double> softmax(std::span<const float> scores);

} // namespace strata
