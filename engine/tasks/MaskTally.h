#pragma once

#include "tasks/Prediction.h"
#include "tasks/TaskType.h"

namespace strata {

/// How many counted pixels are of one class, were taken for it, and both.
struct Overlap {
    std::int64_t actual = 0;
    std::int64_t predicted = 0;
    std::int64_t hits = 0;

    /// Both are none for a class that neither is there nor was predicted.
    std::optional<double> dice() const;
    std::optional<double> iou() const;
};

/// Adds up what a model makes of one sample, pixel by pixel, so that its logits need never be in memory together.
class MaskTally {
public:
    /// Only the first `classes` of the `outputs` are ever predicted.
    MaskTally(const TaskType& task, const Settings& settings, int outputs, int classes);

    /// Takes one logit for each output, and returns the predicted class.
    PixelClass add(const float* logits, PixelClass truth);

    int classes() const { return m_classes; }
    /// Of the counted pixels.
    std::int64_t count(int truth, int predicted) const { return m_confusion[truth * m_classes + predicted]; }
    Overlap overlap(int label) const;
    /// As Backend::pixelLoss() has it.
    double loss() const;
    /// How many of all pixels, counted or not, were given each class.
    const std::vector<std::int64_t>& areas() const { return m_areas; }
    /// Its confidence is the mean probability of what the pixels were given.
    Prediction prediction() const;

private:
    int m_classes;
    bool m_addsDice;
    double m_smoothing;
    std::vector<double> m_weights;

    std::vector<std::int64_t> m_confusion;
    std::vector<std::int64_t> m_areas;
    std::int64_t m_counted = 0;
    double m_crossEntropy = 0;
    double m_confidence = 0;
    /// For each output: 2 Σ pt, and Σ p + Σ t.
    std::vector<double> m_softHits;
    std::vector<double> m_softSizes;
    std::vector<float> m_exponentials;
};

} // namespace strata
