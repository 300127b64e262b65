#pragma once

#include "compute/Backend.h"
#include "core/Batch.h"
#include "experiment/Training.h"

namespace strata {

/// The loss that the settings ask for, on a device.
class LossFunction {
public:
    LossFunction(Backend& backend, const Training& training);

    /// Scores a batch by its labels and, unless `gradient` is empty, writes that of the mean loss.
    /// Under ctc, a character that is unknown, or past what the steps can spell, costs as much as a blind guess.
    /// `output` is one sample's shape in `scores`.
    const std::vector<SampleScore>& score(const Batch& batch, const Shape& output, View scores, View gradient = {});

private:
    /// Checks the labels, since a backend indexes by them, and lays them out as floats.
    void packLabels(const Batch& batch, const Shape& output);
    void packTexts(const Batch& batch, const Shape& output);

    Backend* m_backend;
    Loss m_loss;
    float m_smoothing;
    std::unique_ptr<Buffer> m_classWeights;
    std::unique_ptr<Buffer> m_exchange;
    std::vector<float> m_floats;
    /// For each text of the batch, the characters that the model has no output or no step for.
    std::vector<int> m_unspellable;
    std::vector<SampleScore> m_results;
};

/// The steps of `output` that count for one line of a batch.
int stepsOf(const Batch& batch, int sample, const Shape& output);

} // namespace strata
