#include "tasks/Meter.h"

#include <algorithm>
#include <cmath>

namespace strata {

void Meter::add(const BatchLogits& logits, std::span<const SampleScore> results)
{
    for (int sample = 0; sample < logits.batch.samples; ++sample) {
        ++m_samples;
        addToMean("loss", results[sample].loss);
        addSample(logits, sample, results[sample]);
    }
}

Metrics Meter::metrics() const
{
    if (m_samples == 0)
        return {};
    Metrics all = pooled();
    for (const auto& [name, sum] : m_sums)
        all[name] = sum / static_cast<double>(m_samples);
    return all;
}

void AucMeter::add(std::size_t output, double score, bool isPositive)
{
    m_byOutput.resize(std::max(m_byOutput.size(), output + 1));
    m_byOutput[output].push_back({score, isPositive});
}

Metrics AucMeter::metrics() const
{
    double areas = 0;
    int curves = 0;
    for (const std::vector<Ranked>& output : m_byOutput) {
        if (const std::optional<double> area = areaUnderCurve(output)) {
            areas += *area;
            ++curves;
        }
    }
    if (curves == 0)
        return {};
    return {{"auc", areas / curves}};
}

std::optional<double> AucMeter::areaUnderCurve(std::vector<Ranked> samples)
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

} // namespace strata
