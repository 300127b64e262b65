#include "diagnostics/ChanceLoss.h"

namespace strata {
namespace {

constexpr std::int64_t fewestBatches = 100;
constexpr double enoughSamples = 20'000;

} // namespace

ChanceLoss::ChanceLoss(const Training& training, const Shape& output)
    : m_task(&training.task().forOutput(output)),
      m_smoothing(training.settings.number("label_smoothing")),
      m_classWeights(training.settings.numbers("class_weights")),
      m_totals{.sums = std::vector<double>(m_task->traits.hasHeadPerStep || m_task->takes(LabelKind::Masks)
                                               ? output.back()
                                               : elementCount(output))}
{
}

void ChanceLoss::add(const Batch& batch)
{
    if (isSettled() && m_totals.samples >= enoughSamples)
        return;
    ++m_batches;
    m_totals.samples += batch.samples;
    for (const int label : batch.classes)
        m_totals.sums[label] += m_classWeights.empty() ? 1 : m_classWeights[label];
    if (!batch.masks.empty())
        addMasks(batch);
    for (const std::vector<int>& text : batch.texts) {
        for (const int character : text)
            ++m_totals.sums[character];
    }
    for (std::size_t at = 0; at < batch.targets.size();) {
        for (double& sum : m_totals.sums) {
            const double value = batch.coding.scaled(batch.targets[at], at);
            ++at;
            sum += value;
            m_totals.squares += value * value;
        }
    }
}

void ChanceLoss::addMasks(const Batch& batch)
{
    constexpr std::size_t everyFew = 17;
    std::vector<double> counts(m_totals.sums.size());
    double counted = 0;
    for (std::size_t pixel = 0; pixel < batch.masks.size(); pixel += everyFew) {
        if (const PixelClass label = batch.masks[pixel]; label != ignoredPixel) {
            counts[label] += m_classWeights.empty() ? 1 : m_classWeights[label];
            ++counted;
        }
    }
    for (std::size_t label = 0; counted > 0 && label < counts.size(); ++label)
        m_totals.sums[label] += batch.samples * counts[label] / counted;
}

double ChanceLoss::value() const
{
    if (m_totals.samples == 0)
        return 0;
    return m_task->chanceLoss(m_totals, m_smoothing);
}

bool ChanceLoss::isSettled() const
{
    return m_batches >= fewestBatches;
}

} // namespace strata
