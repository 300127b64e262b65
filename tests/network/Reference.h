#pragma once

#include "core/Batch.h"
#include "experiment/Training.h"

#include <vector>

/// The layers and losses in double precision, written as plainly as they are defined and sharing no code with a
/// backend. There is no backward pass: gradients are found by differences.
namespace strata::reference {

using Values = std::vector<double>;
/// In the order of Plan::tensors.
using Weights = std::vector<Values>;

enum class Mode { Training, Evaluation };

/// Dropout passes values through.
Values scores(const Plan& plan, const Weights& weights, const Batch& batch, Mode mode);
double meanLoss(const Training& training, const Shape& output, const Values& scores, const Batch& batch);

} // namespace strata::reference
