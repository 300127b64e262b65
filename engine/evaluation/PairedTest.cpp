#include "evaluation/PairedTest.h"

#include "core/Error.h"
#include "core/Random.h"
#include "core/Text.h"
#include "evaluation/ErrorAnalysis.h"
#include "evaluation/Inference.h"
#include "runs/start/Lineage.h"
#include "tasks/Metric.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

using SampleKey = std::pair<std::uint64_t, std::string>;

SampleKey keyOfSample(const Dataset& dataset, std::uint32_t row)
{
    return {dataset.contentOf(row), dataset.labelOf(row)};
}

std::vector<SampleKey> sortedKeys(const Dataset& dataset, Split split)
{
    std::vector<SampleKey> keys;
    for (const std::uint32_t row : dataset.split(split).rows)
        keys.push_back(keyOfSample(dataset, row));
    std::ranges::sort(keys);
    return keys;
}

/// Two-sided, and with one group's sign for all of its samples.
double signFlipChance(std::vector<double> differences)
{
    constexpr int draws = 10'000;
    std::erase(differences, 0);
    const auto distance = [&](const auto& sign) {
        double sum = 0;
        for (const double difference : differences)
            sum += sign() * difference;
        return std::abs(sum);
    };
    const double seen = distance([] { return 1; }) * (1 - 1e-9);
    Random random(0, Purpose::Order);
    int asFar = 0;
    for (int draw = 0; draw < draws; ++draw)
        asFar += distance([&] { return random.chance(0.5) ? 1 : -1; }) >= seen ? 1 : 0;
    return (asFar + 1.0) / (draws + 1);
}

} // namespace

std::string PairedTest::describe(const std::string& first, const std::string& second) const
{
    const Metric known = metricNamed(metric);
    // From the lower score to the higher, so that no sign needs explaining.
    const Estimate gap =
        difference.value < 0 ? Estimate{-difference.value, -difference.high, -difference.low} : difference;
    const std::string figures =
        fmt::format("On the {} of the {} split, the {} is {} for “{}” and {} for “{}”. The difference is {} (95% "
                    "interval {} to {}; {}).",
                    counted(samples, "sample"), splitName(split), known.phrase(), known.format(scores[0]), first,
                    known.format(scores[1]), second, known.format(gap.value), known.format(gap.low),
                    known.format(gap.high), p < 0.001 ? "p < 0.001" : fmt::format("p = {:.2g}", p));
    const std::string& better = known.merit(scores[0]) > known.merit(scores[1]) ? first : second;
    return (isSignificant() ? fmt::format("“{}” is better by more than chance. ", better)
                            : "The difference may be chance. ") +
           figures;
}

PairedTest compareModels(const TrainedModel& first, const TrainedModel& second, Split split, const Progress& progress)
{
    const std::array models{&first, &second};
    const std::array datasets{openScoringData(first, split, progress), openScoringData(second, split, progress)};
    PairedTest result{.split = splitToScore(datasets[0], split)};
    if (questionOf(first).task != questionOf(second).task ||
        sortedKeys(datasets[0], result.split) != sortedKeys(datasets[1], result.split)) {
        throw InputError("The two runs do not have the same samples and labels in their {} split, so their scores "
                         "cannot be compared sample by sample.",
                         splitName(result.split));
    }

    struct Pair {
        std::array<double, 2> parts{};
        std::array<double, 2> wholes{};
        std::uint64_t unit = 0;
    };
    std::map<SampleKey, Pair> pairs;
    for (std::size_t side = 0; side < models.size(); ++side) {
        const ErrorAnalysis analysis = analyseErrors(*models[side], datasets[side], result.split, progress);
        const MetricParts main = mainMetricParts(analysis.question, analysis.scoredSamples);
        result.metric = main.metric;
        result.samples = std::ssize(analysis.scoredSamples);
        for (std::size_t at = 0; at < main.parts.size(); ++at) {
            const std::uint32_t row = analysis.scoredSamples[at].row;
            Pair& pair = pairs[keyOfSample(datasets[side], row)];
            pair.parts[side] += main.parts[at];
            pair.wholes[side] += main.wholes[at];
            pair.unit = side == 0 ? datasets[side].unitOf(row) : pair.unit;
        }
    }
    std::erase_if(pairs, [](const auto& entry) { return entry.second.wholes[0] != entry.second.wholes[1]; });

    std::vector<double> differences;
    std::vector<double> wholes;
    std::vector<std::uint64_t> units;
    double whole = 0;
    for (const auto& [key, pair] : pairs) {
        differences.push_back(pair.parts[1] - pair.parts[0]);
        whole += wholes.emplace_back(pair.wholes[0]);
        units.push_back(pair.unit);
        result.scores = {result.scores[0] + pair.parts[0], result.scores[1] + pair.parts[1]};
    }
    if (whole == 0)
        throw InputError("No sample of the {} split can be read by both runs.", splitName(result.split));
    result.scores = {result.scores[0] / whole, result.scores[1] / whole};
    const Bootstrap bootstrap(units);
    std::vector<double> byGroup(bootstrap.groups());
    for (std::size_t at = 0; at < differences.size(); ++at)
        byGroup[bootstrap.groupOf(at)] += differences[at];
    result.difference = bootstrap.estimate(ratioOf(differences, wholes), 1, progress);
    result.p = signFlipChance(byGroup);
    return result;
}

} // namespace strata
