#include "training/Tally.h"

#include "core/Text.h"
#include "training/Decoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

/// AUC keeps every score of every sample, which is too much to ask for more outputs than this.
constexpr std::size_t mostRankedOutputs = 100;

} // namespace

Tally::Tally(const Training& training)
    : m_loss(training.loss()),
      m_topK(static_cast<int>(training.settings.integer("top_k"))),
      m_beamWidth(static_cast<int>(training.settings.integer("beam_width"))),
      m_topKName(fmt::format("top{}_accuracy", m_topK))
{
}

void Tally::add(const Batch& batch, int sample, std::span<const float> scores, int classes, const SampleScore& result)
{
    ++m_samples;
    m_sums["loss"] += result.loss;
    if (m_loss == Loss::CrossEntropy || m_loss == Loss::BinaryCrossEntropy)
        m_sums["accuracy"] += result.correct;
    if (m_loss == Loss::CrossEntropy)
        addClass(scores, batch.classes[sample]);
    else if (m_loss == Loss::Ctc)
        addText(batch.coding.inReadingOrder(decodeText(scores, classes, m_beamWidth)), batch.texts[sample]);
    else
        addTargets(scores, std::span(batch.targets).subspan(sample * scores.size(), scores.size()), batch.coding);
}

void Tally::addClass(std::span<const float> scores, int label)
{
    if (std::ssize(scores) > m_topK) {
        // As for the best class, the first of equal scores comes first.
        const float own = scores[label];
        const auto ahead = std::ranges::count_if(scores.first(label), [=](float other) { return other >= own; }) +
                           std::ranges::count_if(scores.subspan(label), [=](float other) { return other > own; });
        m_sums[m_topKName] += ahead < m_topK && !std::isnan(own) ? 1 : 0;
    }
    if (scores.size() > mostRankedOutputs)
        return;
    const std::vector<double> probabilities = softmax(scores);
    m_ranked.resize(scores.size());
    for (int output = 0; output < std::ssize(scores); ++output)
        m_ranked[output].push_back({probabilities[output], output == label});
}

void Tally::addTargets(std::span<const float> scores, std::span<const float> targets, const LabelCoding& coding)
{
    if (m_loss == Loss::MeanSquaredError) {
        double error = 0;
        for (std::size_t output = 0; output < scores.size(); ++output)
            error += std::abs(coding.inOwnUnits(scores[output], output) - targets[output]);
        m_sums["mae"] += error / static_cast<double>(scores.size());
    } else if (scores.size() <= mostRankedOutputs) {
        m_ranked.resize(scores.size());
        for (std::size_t output = 0; output < scores.size(); ++output)
            m_ranked[output].push_back({scores[output], targets[output] > 0.5F});
    }
}

void Tally::addText(const std::vector<int>& read, const std::vector<int>& truth)
{
    m_sums["accuracy"] += read == truth ? 1 : 0;
    m_edits += editDistance(read, truth);
    m_characters += std::ssize(truth);
}

std::optional<double> Tally::areaUnderCurve(std::vector<Ranked> samples)
{
    const auto positives = static_cast<double>(std::ranges::count_if(samples, &Ranked::positive));
    const double negatives = static_cast<double>(samples.size()) - positives;
    if (positives == 0 || negatives == 0)
        return std::nullopt;
    if (std::ranges::any_of(samples, [](const Ranked& sample) { return std::isnan(sample.score); }))
        return std::nan("");

    // The chance that a positive outscores a negative, with a tie as half.
    std::ranges::sort(samples, {}, &Ranked::score);
    double wins = 0;
    double negativesBelow = 0;
    for (auto first = samples.begin(), end = first; first != samples.end(); first = end) {
        end = std::ranges::upper_bound(first, samples.end(), first->score, {}, &Ranked::score);
        const auto tiedPositives = static_cast<double>(std::ranges::count_if(first, end, &Ranked::positive));
        const double tiedNegatives = static_cast<double>(end - first) - tiedPositives;
        wins += tiedPositives * (negativesBelow + tiedNegatives / 2);
        negativesBelow += tiedNegatives;
    }
    return wins / (positives * negatives);
}

Metrics Tally::metrics() const
{
    Metrics metrics = m_sums;
    for (auto& [name, value] : metrics)
        value /= static_cast<double>(m_samples);
    if (m_loss == Loss::Ctc && m_samples > 0)
        metrics["cer"] = static_cast<double>(m_edits) / static_cast<double>(std::max<std::int64_t>(m_characters, 1));

    double areas = 0;
    int curves = 0;
    for (const std::vector<Ranked>& output : m_ranked) {
        if (const std::optional<double> area = areaUnderCurve(output)) {
            areas += *area;
            ++curves;
        }
    }
    if (curves > 0)
        metrics["auc"] = areas / curves;
    return metrics;
}

} // namespace strata
