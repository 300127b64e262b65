#pragma once

#include "evaluation/Verdict.h"
#include "samples/Caption.h"

namespace strata {

/// The truth and the prediction, with the characters or the labels in which they differ marked.
struct VerdictText {
    VerdictText(const Question& question, const Verdict& verdict);

    /// Empty for a sample without a label.
    Caption truth;
    Caption prediction;
};

} // namespace strata
