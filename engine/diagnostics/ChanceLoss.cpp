#include "diagnostics/ChanceLoss.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata {
namespace {

constexpr std::int64_t fewestBatches = 100;
constexpr double enoughSamples = 20'000;

double surprise(double weight, double probability)
{
    return weight > 0 && probability > 0 ? -weight * std::log(probability) : 0;
}

} // namespace

ChanceLoss::ChanceLoss(const Training& training, const Shape& output)
    : m_loss(training.loss()),
      m_smoothing(training.settings.number("label_smoothing")),
      m_classWeights(training.settings.numbers("class_weights")),
      m_sums(m_loss == Loss::Ctc ? output.back() : elementCount(output))
{
}

void ChanceLoss::add(const Batch& batch)
{
    if (isSettled() && m_samples >= enoughSamples)
        return;
    ++m_batches;
    m_samples += batch.samples;
    for (const int label : batch.classes)
        m_sums[label] += m_classWeights.empty() ? 1 : m_classWeights[label];
    for (const std::vector<int>& text : batch.texts) {
        for (const int character : text)
            ++m_sums[character];
    }
    for (std::size_t at = 0; at < batch.targets.size();) {
        for (double& sum : m_sums) {
            const double value = batch.coding.scaled(batch.targets[at], at);
            ++at;
            sum += value;
            m_squares += value * value;
        }
    }
}

double ChanceLoss::value() const
{
    if (m_samples == 0)
        return 0;
    return m_loss == Loss::CrossEntropy || m_loss == Loss::Ctc ? crossEntropy() : elementWise();
}

bool ChanceLoss::isSettled() const
{
    return m_batches >= fewestBatches;
}

/// For text, this is the cost of guessing each character by how common it is.
double ChanceLoss::crossEntropy() const
{
    const double total = std::accumulate(m_sums.begin(), m_sums.end(), 0.0);
    double loss = 0;
    for (const double sum : m_sums) {
        const double smoothed = std::lerp(sum, total / static_cast<double>(m_sums.size()), m_smoothing);
        loss += surprise(smoothed, smoothed / total);
    }
    return loss / m_samples;
}

double ChanceLoss::elementWise() const
{
    double loss = m_loss == Loss::MeanSquaredError ? m_squares / m_samples : 0;
    for (const double sum : m_sums) {
        const double mean = sum / m_samples;
        const double on = std::lerp(mean, 0.5, m_smoothing);
        loss += m_loss == Loss::MeanSquaredError ? -mean * mean : surprise(on, on) + surprise(1 - on, 1 - on);
    }
    return std::max(loss, 0.0) / static_cast<double>(m_sums.size());
}

} // namespace strata
