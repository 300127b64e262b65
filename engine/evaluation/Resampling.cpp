#include "evaluation/Resampling.h"

#include "core/Random.h"
#include "core/Text.h"
#include "tasks/MaskTally.h"
#include "tasks/Meter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata {
namespace {

using Samples = std::vector<ScoredSample>;
using Weights = std::span<const double>;

std::vector<double> each(const Samples& samples, const std::function<double(const ScoredSample&)>& measure)
{
    std::vector<double> values(samples.size());
    std::ranges::transform(samples, values.begin(), measure);
    return values;
}

Statistic meanOf(const Samples& samples, const std::function<double(const ScoredSample&)>& measure)
{
    return ratioOf(each(samples, measure), std::vector(samples.size(), 1.0));
}

/// Of those that have a value.
Statistic meanOfAll(std::vector<Statistic> statistics)
{
    return [statistics = std::move(statistics)](Weights weights) {
        double sum = 0;
        double count = 0;
        for (const Statistic& statistic : statistics) {
            if (const double value = statistic(weights); !std::isnan(value)) {
                sum += value;
                ++count;
            }
        }
        return sum / count;
    };
}

Statistic aucOf(const Samples& samples, int output)
{
    struct Ranked {
        float score;
        bool isPositive;
        std::uint32_t sample;
    };
    std::vector<Ranked> ranked;
    ranked.reserve(samples.size());
    for (const ScoredSample& sample : samples) {
        ranked.push_back({std::isnan(sample.outputs[output]) ? 0 : sample.outputs[output],
                          std::ranges::count(sample.truth, output) > 0, static_cast<std::uint32_t>(ranked.size())});
    }
    std::ranges::sort(ranked, {}, &Ranked::score);
    return [ranked = std::move(ranked)](Weights weights) {
        std::array<double, 2> below{};
        std::array<double, 2> tied{};
        double pairs = 0;
        for (std::size_t at = 0; at < ranked.size(); ++at) {
            tied[ranked[at].isPositive ? 1 : 0] += weights[ranked[at].sample];
            if (at + 1 < ranked.size() && ranked[at + 1].score == ranked[at].score)
                continue;
            pairs += tied[1] * (below[0] + tied[0] / 2);
            below = {below[0] + tied[0], below[1] + tied[1]};
            tied = {};
        }
        return pairs / (below[0] * below[1]);
    };
}

Statistic r2Of(const Samples& samples, int output)
{
    const double origin = samples.front().targets[output];
    const auto target = [&](const ScoredSample& sample) { return sample.targets[output] - origin; };
    return [mean = meanOf(samples, target),
            square = meanOf(samples, [&](const ScoredSample& sample) { return std::pow(target(sample), 2); }),
            error = meanOf(samples, [&](const ScoredSample& sample) {
                return std::pow(double{sample.outputs[output]} - sample.targets[output], 2);
            })](Weights weights) {
        const double variance = square(weights) - std::pow(mean(weights), 2);
        return variance > 0 ? 1 - error(weights) / variance : NAN;
    };
}

Overlap overlapOf(const ScoredSample& sample, std::size_t label)
{
    return {sample.overlaps[label][0], sample.overlaps[label][1], sample.overlaps[label][2]};
}

void addMaskStatistics(const Samples& samples, std::map<std::string, Statistic>& statistics)
{
    std::map<std::string, std::vector<Statistic>> byClass;
    for (std::size_t label = 0; label < samples.front().overlaps.size(); ++label) {
        const auto measured = [&](double (*measure)(const Overlap&)) {
            return each(samples, [&](const ScoredSample& sample) { return measure(overlapOf(sample, label)); });
        };
        const std::vector hits = measured([](const Overlap& one) -> double { return one.hits; });
        const std::vector occurs = measured([](const Overlap& one) -> double { return one.dice().has_value(); });
        byClass["dice"].push_back(
            ratioOf(hits, measured([](const Overlap& one) { return (one.actual + one.predicted) / 2.0; })));
        byClass["iou"].push_back(ratioOf(
            hits, measured([](const Overlap& one) -> double { return one.actual + one.predicted - one.hits; })));
        byClass["case_dice"].push_back(
            ratioOf(measured([](const Overlap& one) { return one.dice().value_or(0); }), occurs));
        byClass["case_iou"].push_back(
            ratioOf(measured([](const Overlap& one) { return one.iou().value_or(0); }), occurs));
    }
    for (auto& [metric, all] : byClass)
        statistics[metric] = meanOfAll(std::move(all));
    const auto total = [&](std::size_t part) {
        return each(samples, [=](const ScoredSample& sample) {
            return std::transform_reduce(sample.overlaps.begin(), sample.overlaps.end(), 0.0, std::plus(),
                                         [=](const auto& counts) { return static_cast<double>(counts[part]); });
        });
    };
    statistics["accuracy"] = ratioOf(total(2), total(0));
}

/// Over the classes that are there or were predicted.
double caseDiceOf(const ScoredSample& sample)
{
    double sum = 0;
    double classes = 0;
    for (std::size_t label = 0; label < sample.overlaps.size(); ++label) {
        sum += overlapOf(sample, label).dice().value_or(0);
        classes += overlapOf(sample, label).dice() ? 1 : 0;
    }
    return classes > 0 ? sum / classes : 1;
}

} // namespace

Statistic ratioOf(std::vector<double> parts, std::vector<double> wholes)
{
    return [parts = std::move(parts), wholes = std::move(wholes)](Weights weights) {
        const auto sum = [&](const std::vector<double>& values) {
            return std::inner_product(values.begin(), values.end(), weights.begin(), 0.0);
        };
        return sum(parts) / sum(wholes);
    };
}

MetricParts mainMetricParts(const Question& question, const Samples& samples)
{
    const std::vector ones(samples.size(), 1.0);
    const auto outputs = static_cast<double>(question.names.size());
    if (question.task->takes(LabelKind::Masks))
        return {"case_dice", each(samples, caseDiceOf), ones};
    if (question.task->takes(LabelKind::Texts)) {
        return {"cer", each(samples, [](const ScoredSample& line) { return editDistance(line.truth, line.predicted); }),
                each(samples, [](const ScoredSample& line) { return line.truth.size(); })};
    }
    if (question.task->traits.predictsQuantities) {
        return {"mae",
                each(samples,
                     [](const ScoredSample& sample) {
                         return std::transform_reduce(sample.outputs.begin(), sample.outputs.end(),
                                                      sample.targets.begin(), 0.0, std::plus(),
                                                      [](double one, double other) { return std::abs(one - other); }) /
                                static_cast<double>(sample.outputs.size());
                     }),
                ones};
    }
    return {"accuracy",
            each(samples,
                 [&](const ScoredSample& sample) -> double {
                     if (!question.task->traits.predictsFlags)
                         return sample.truth == sample.predicted;
                     std::vector<int> wrong;
                     std::ranges::set_symmetric_difference(sample.truth, sample.predicted, std::back_inserter(wrong));
                     return 1 - static_cast<double>(wrong.size()) / outputs;
                 }),
            ones};
}

std::map<std::string, Statistic> statisticsOf(const Question& question, const Samples& samples)
{
    MetricParts main = mainMetricParts(question, samples);
    std::map<std::string, Statistic> statistics{{main.metric, ratioOf(std::move(main.parts), std::move(main.wholes))},
                                                {"loss", meanOf(samples, &ScoredSample::loss)}};
    const int outputs = static_cast<int>(samples.front().outputs.size());
    if (question.task->takes(LabelKind::Masks)) {
        addMaskStatistics(samples, statistics);
    } else if (question.task->takes(LabelKind::Texts)) {
        statistics["accuracy"] = meanOf(samples, [](const ScoredSample& line) { return line.truth == line.predicted; });
    } else if (const bool areNumbers = question.task->traits.predictsQuantities;
               std::cmp_less_equal(outputs, AucMeter::mostOutputs)) {
        std::vector<Statistic> byOutput(outputs);
        for (int output = 0; output < outputs; ++output)
            byOutput[output] = areNumbers ? r2Of(samples, output) : aucOf(samples, output);
        statistics[areNumbers ? "r2" : "auc"] = meanOfAll(std::move(byOutput));
    }
    return statistics;
}

Bootstrap::Bootstrap(const std::vector<std::uint64_t>& units)
{
    std::map<std::uint64_t, int> numbers;
    for (const std::uint64_t unit : units)
        numbers[unit] = 0;
    for (auto& [unit, number] : numbers) // By the units' own order, so that the samples' plays no part.
        number = m_groups++;
    for (const std::uint64_t unit : units)
        m_groupOf.push_back(numbers.at(unit));
}

Estimate Bootstrap::estimate(const Statistic& statistic, int cost, const Progress& progress) const
{
    constexpr std::int64_t affordable = 100'000'000;
    const std::int64_t draws = std::clamp<std::int64_t>(affordable / (std::ssize(m_groupOf) * cost), 200, 2000);
    std::vector<double> weights(m_groupOf.size(), 1);
    const double value = statistic(weights);
    std::vector<double> values;
    for (std::int64_t draw = 0; draw < draws; ++draw) {
        report(progress, "Working out intervals", draw, draws);
        Random random(0, Purpose::Order, draw);
        std::vector<double> counts(m_groups);
        for (int group = 0; group < m_groups; ++group)
            ++counts[random.below(m_groups)];
        std::ranges::transform(m_groupOf, weights.begin(), [&](int group) { return counts[group]; });
        if (const double drawn = statistic(weights); std::isfinite(drawn))
            values.push_back(drawn);
    }
    if (values.empty())
        return {value, NAN, NAN};
    std::ranges::sort(values);
    const std::size_t tail = values.size() / 40;
    return {value, values[tail], values[values.size() - 1 - tail]};
}

Estimate Bootstrap::widened(Estimate estimate, double count, double groups)
{
    constexpr double z = 1.96;
    const double n = estimate.low == estimate.high ? groups : count;
    const double share = estimate.value;
    const double centre = (share + z * z / (2 * n)) / (1 + z * z / n);
    const double reach = z * std::sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n);
    return {share, std::max(std::min(estimate.low, centre - reach), 0.0),
            std::min(std::max(estimate.high, centre + reach), 1.0)};
}

} // namespace strata
