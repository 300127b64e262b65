#include "tasks/MaskTally.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata {

std::optional<double> Overlap::dice() const
{
    const auto both = static_cast<double>(actual + predicted);
    return both > 0 ? std::optional(2 * static_cast<double>(hits) / both) : std::nullopt;
}

std::optional<double> Overlap::iou() const
{
    const auto either = static_cast<double>(actual + predicted - hits);
    return either > 0 ? std::optional(static_cast<double>(hits) / either) : std::nullopt;
}

MaskTally::MaskTally(const TaskType& task, const Settings& settings, int outputs, int classes)
    : m_classes(classes),
      m_addsDice(task.traits.addsDice),
      m_smoothing(settings.number("label_smoothing")),
      m_weights(settings.numbers("class_weights")),
      m_confusion(classes * classes),
      m_areas(classes),
      m_softHits(outputs),
      m_softSizes(outputs),
      m_exponentials(outputs)
{
    m_weights.resize(outputs, 1);
}

PixelClass MaskTally::add(const float* logits, PixelClass truth)
{
    const auto outputs = std::ssize(m_exponentials);
    const auto best = static_cast<PixelClass>(std::max_element(logits, logits + m_classes) - logits);
    const float largest = *std::max_element(logits, logits + outputs);
    float divisor = 0;
    float total = 0;
    for (int output = 0; output < outputs; ++output) {
        divisor += m_exponentials[output] = std::exp(logits[output] - largest);
        total += logits[output];
    }
    const float scale = 1 / divisor;
    ++m_areas[best];
    m_confidence += m_exponentials[best] * scale;
    if (truth == ignoredPixel)
        return best;

    ++m_counted;
    ++m_confusion[truth * m_classes + best];
    const double targeted = (1 - m_smoothing) * logits[truth] + m_smoothing * total / static_cast<double>(outputs);
    m_crossEntropy += m_weights[truth] * (largest - targeted + std::log(divisor));
    m_softHits[truth] += 2 * m_exponentials[truth] * scale;
    ++m_softSizes[truth];
    for (int output = 0; m_addsDice && output < outputs; ++output)
        m_softSizes[output] += m_exponentials[output] * scale;
    return best;
}

Overlap MaskTally::overlap(int label) const
{
    Overlap result{.hits = count(label, label)};
    for (int other = 0; other < m_classes; ++other) {
        result.actual += count(label, other);
        result.predicted += count(other, label);
    }
    return result;
}

double MaskTally::loss() const
{
    double total = m_crossEntropy / static_cast<double>(std::max<std::int64_t>(m_counted, 1));
    for (std::size_t output = 0; m_addsDice && output < m_softHits.size(); ++output)
        total += (1 - (m_softHits[output] + 1) / (m_softSizes[output] + 1)) / static_cast<double>(m_softHits.size());
    return total;
}

Prediction MaskTally::prediction() const
{
    const double pixels = std::accumulate(m_areas.begin(), m_areas.end(), 0.0);
    Prediction result{.confidence = m_confidence / pixels};
    for (int label = 0; label < m_classes; ++label) {
        result.outputs.push_back(static_cast<float>(static_cast<double>(m_areas[label]) / pixels));
        if (m_areas[label] > 0)
            result.labels.push_back(label);
    }
    return result;
}

} // namespace strata
