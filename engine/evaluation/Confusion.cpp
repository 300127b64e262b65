#include "evaluation/Confusion.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

void add(std::map<Reading, Confusion::Cell>& cells, Reading reading, int sample)
{
    Confusion::Cell& cell = cells[reading];
    ++cell.count;
    if (cell.samples.empty() || cell.samples.back() != sample)
        cell.samples.push_back(sample);
}

std::vector<std::int64_t> sumsBy(const Confusion& confusion, int Reading::* side)
{
    std::vector<std::int64_t> sums(confusion.size());
    for (const auto& [place, cell] : confusion.cells)
        sums[place.*side] += cell.count;
    return sums;
}

std::optional<double> share(std::int64_t part, std::int64_t whole)
{
    return whole > 0 ? std::optional(static_cast<double>(part) / static_cast<double>(whole)) : std::nullopt;
}

/// Round numbers that part the values from `low` to `high` into about ten ranges. There is at least one.
std::vector<double> edgesBetween(double low, double high)
{
    if (low >= high)
        return {low};
    const double wanted = (high - low) / 14;
    const double decade = std::pow(10, std::floor(std::log10(wanted)));
    const double step = decade * (wanted <= decade ? 1 : wanted <= 2 * decade ? 2 : wanted <= 5 * decade ? 5 : 10);
    std::vector<double> edges;
    for (auto multiple = std::llround(std::floor(low / step)) + 1; multiple * step <= high; ++multiple)
        edges.push_back(multiple * step);
    return edges;
}

} // namespace

std::int64_t Confusion::count(Reading cell) const
{
    const auto found = cells.find(cell);
    return found == cells.end() ? 0 : found->second.count;
}

std::vector<std::int64_t> Confusion::rowSums() const
{
    return sumsBy(*this, &Reading::truth);
}

std::vector<std::int64_t> Confusion::columnSums() const
{
    return sumsBy(*this, &Reading::predicted);
}

std::vector<Reading> Confusion::commonestMistakes(int most) const
{
    std::vector<std::pair<std::int64_t, Reading>> ranked;
    for (const auto& [place, cell] : cells) {
        if (!place.isRight())
            ranked.emplace_back(-cell.count, place);
    }
    std::vector<Reading> mistakes(std::min<std::size_t>(most, ranked.size()));
    const auto end = ranked.begin() + std::ssize(mistakes);
    std::partial_sort(ranked.begin(), end, ranked.end());
    std::transform(ranked.begin(), end, mistakes.begin(), [](const auto& entry) { return entry.second; });
    return mistakes;
}

Confusion confusionOf(const Question& question, const std::vector<ScoredSample>& scoredSamples)
{
    std::map<Reading, Confusion::Cell> byName;
    for (int sample = 0; sample < std::ssize(scoredSamples); ++sample) {
        for (const Reading reading : question.task->readings(scoredSamples[sample]))
            add(byName, reading, sample);
    }
    return confusionOf(question, std::move(byName));
}

Confusion confusionOf(const Question& question, std::map<Reading, Confusion::Cell> byName)
{
    std::map<int, int> places;
    for (const auto& [reading, cell] : byName)
        places[reading.truth] = places[reading.predicted] = 0;

    Confusion confusion;
    for (auto& [name, place] : places) {
        if (name == Reading::nothing)
            continue;
        place = confusion.size();
        confusion.labels.push_back(question.names[name]);
        confusion.named.push_back(name);
    }
    if (places.contains(Reading::nothing)) {
        places[Reading::nothing] = confusion.size();
        confusion.labels.emplace_back();
    }
    for (auto& [reading, cell] : byName)
        confusion.cells[{places[reading.truth], places[reading.predicted]}] = std::move(cell);
    return confusion;
}

Confusion binnedConfusion(const std::vector<ScoredSample>& scoredSamples, int output)
{
    const auto [lowest, highest] = std::ranges::minmax_element(
        scoredSamples, {}, [&](const ScoredSample& scoredSample) { return scoredSample.targets[output]; });
    const std::vector<double> edges = edgesBetween(lowest->targets[output], highest->targets[output]);

    Confusion confusion{.labels = {fmt::format("< {:.9g}", edges.front())}};
    for (std::size_t edge = 1; edge < edges.size(); ++edge)
        confusion.labels.push_back(fmt::format("{:.9g} … {:.9g}", edges[edge - 1], edges[edge]));
    confusion.labels.push_back(fmt::format("≥ {:.9g}", edges.back()));

    const int nothing = confusion.size();
    const auto rangeOf = [&](float value) {
        // As floats, so that a target of 0.7 lies in the range that starts there.
        const auto above = std::ranges::upper_bound(edges, value, {}, [](double edge) { return float(edge); });
        return std::isfinite(value) ? static_cast<int>(above - edges.begin()) : nothing;
    };
    for (int sample = 0; sample < std::ssize(scoredSamples); ++sample) {
        const Reading cell{rangeOf(scoredSamples[sample].targets[output]),
                           rangeOf(scoredSamples[sample].outputs[output])};
        add(confusion.cells, cell, sample);
        if (std::max(cell.truth, cell.predicted) == confusion.size())
            confusion.labels.emplace_back();
    }
    return confusion;
}

std::optional<double> ClassScore::precision() const
{
    return share(hits, predicted);
}

std::optional<double> ClassScore::recall() const
{
    return share(hits, actual);
}

double ClassScore::f1() const
{
    return share(2 * hits, actual + predicted).value_or(0);
}

std::vector<ClassScore> classScores(const Confusion& confusion)
{
    const std::vector<std::int64_t> rows = confusion.rowSums();
    const std::vector<std::int64_t> columns = confusion.columnSums();
    std::vector<ClassScore> scores(confusion.named.size());
    for (int label = 0; label < std::ssize(scores); ++label)
        scores[label] = {.actual = rows[label], .predicted = columns[label], .hits = confusion.count({label, label})};
    return scores;
}

} // namespace strata
