#include "evaluation/Confusion.h"

#include <algorithm>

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
