#pragma once

#include "evaluation/Question.h"
#include "samples/Caption.h"

namespace strata {

/// The truth and the prediction, with the characters or the labels in which they differ marked.
struct PredictionText {
    PredictionText(const Question& question, const ScoredSample& scoredSample);

    /// Empty for a sample without a label.
    Caption truth;
    Caption prediction;
};

} // namespace strata
