#pragma once

#include "compute/Backend.h"
#include "core/Batch.h"
#include "tasks/TaskType.h"

#include <vector>

namespace strata {

/// A batch's labels as a backend's loss reads them.
struct PackedLabels {
    std::vector<float> values;
    /// For each sample, the loss of what had to be left out of `values`. May be empty.
    std::vector<float> extraLosses;
};

/// What a task needs to compute its loss on a device.
struct LossCall {
    Backend& backend;
    const Shape& output;
    float smoothing = 0;
    View classWeights;
    View logits;
    View labels;
    /// Receives a SampleScore for each sample.
    View results;
    /// Receives the gradient of the mean loss, unless it is empty.
    View gradient;
};

/// The labels of many samples, added up.
struct LabelTotals {
    double samples = 0;
    /// By class, character or output: how often it came, or the sum of its targets.
    std::vector<double> sums;
    double squares = 0;

    /// The loss per sample of guessing each class or character by how common it is.
    double crossEntropy(double smoothing) const;
};

/// The problem with `class_weights`, if they are given for another number of outputs.
std::vector<TrainingProblem> classWeightProblems(const Settings& settings, int outputs);

/// One term of a cross-entropy.
double surprise(double weight, double probability);

/// Throws std::logic_error unless they fit, since the data's checks should have refused such labels.
void requireLabelsFit(bool fit);
bool allWithin(const std::vector<int>& labels, int first, int end);

} // namespace strata
