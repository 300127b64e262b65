#include "sweeps/Results.h"

#include "core/Text.h"
#include "runs/store/RunRecord.h"
#include "sweeps/RunSettings.h"
#include "tasks/Metric.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace strata {
namespace {

VariantResult resultOf(const Sweep& sweep, std::size_t begin)
{
    VariantResult result{.begin = begin, .end = begin};
    std::map<std::string, std::vector<double>> values;
    for (; result.end < sweep.trials.size() && sweep.trials[result.end].variant == sweep.trials[begin].variant;
         ++result.end) {
        for (const auto& [metric, value] : sweep.trials[result.end].scores)
            values[metric].push_back(value);
    }
    for (const auto& [metric, all] : values)
        result.scores[metric] = spreadOf(all);
    return result;
}

bool isComplete(const Sweep& sweep, const VariantResult& variant)
{
    return std::all_of(sweep.trials.begin() + variant.begin, sweep.trials.begin() + variant.end,
                       [](const Trial& trial) { return trial.state == TrialState::Finished; });
}

std::string formatScore(const std::string& metric, const Spread& score)
{
    const bool share = metricNamed(metric).isShare;
    std::string mean = metricNamed(metric).format(score.mean);
    if (score.count < 2)
        return mean;
    return share ? fmt::format("{} ± {:.2f}", mean, 100 * score.deviation)
                 : fmt::format("{} ± {:#.2g}", mean, score.deviation);
}

/// Every metric of the test folds, which alone are held out, and then the one that ranks. Else the loss is added.
std::vector<std::string> shownMetrics(const SweepResults& results)
{
    std::set<std::string> known;
    for (const VariantResult& variant : results.variants)
        std::ranges::copy(std::views::keys(variant.scores), std::inserter(known, known.end()));
    std::vector<std::string> metrics;
    std::ranges::copy_if(known, std::back_inserter(metrics),
                         [](const std::string& name) { return name.starts_with("test/"); });
    std::ranges::stable_sort(metrics, {}, [](const std::string& name) { return metricNamed(name).placeInList; });
    const bool addsLoss = metrics.empty() && known.contains("validation/loss") && results.metric != "validation/loss";
    if (!results.metric.empty())
        metrics.push_back(results.metric);
    if (addsLoss)
        metrics.emplace_back("validation/loss");
    return metrics;
}

std::string headingOf(const std::string& metric)
{
    const Metric known = metricNamed(metric);
    return (metric.starts_with("test/") ? "Test " : "Validation ") + (known.name == "cer" ? "CER" : known.phrase());
}

/// "Stopped early" from "stopped_early".
std::string inWords(std::string_view name)
{
    std::string words(name);
    std::ranges::replace(words, '_', ' ');
    words.front() = static_cast<char>(words.front() - 'a' + 'A');
    return words;
}

/// The cells up to the scores. A mean leaves the state, the seed and the fold empty.
std::vector<std::string> leadingCells(const std::string& name, const Trial& trial, bool isMean)
{
    std::vector<std::string> cells{name, isMean ? "" : inWords(stateName(trial.state))};
    for (const auto& [key, value] : trial.variant)
        cells.push_back(value);
    if (trial.seed)
        cells.push_back(isMean ? "" : std::to_string(*trial.seed));
    if (trial.fold)
        cells.push_back(isMean ? "" : std::to_string(*trial.fold));
    return cells;
}

std::vector<std::string> trialCells(const Trial& trial, const std::vector<std::string>& metrics)
{
    std::vector<std::string> cells = leadingCells(trial.run, trial, false);
    for (const std::string& metric : metrics)
        cells.push_back(trial.scores.contains(metric) ? formatScore(metric, {1, trial.scores.at(metric)}) : "");
    const bool ran = trial.isOver() && !trial.run.empty();
    cells.insert(cells.end(),
                 {trial.parameters > 0 ? formatCount(trial.parameters) : "", ran ? formatDuration(trial.seconds) : ""});
    return cells;
}

std::vector<std::string> meanCells(const Sweep& sweep, const VariantResult& variant,
                                   const std::vector<std::string>& metrics)
{
    const int count = variant.scores.begin()->second.count;
    std::vector<std::string> cells = leadingCells(fmt::format("Mean of {}", count), sweep.trials[variant.begin], true);
    for (const std::string& metric : metrics)
        cells.push_back(variant.scores.contains(metric) ? formatScore(metric, variant.scores.at(metric)) : "");
    cells.resize(cells.size() + 2);
    return cells;
}

std::vector<ResultsTable::Column> columnsOf(const Sweep& sweep, const std::vector<std::string>& metrics)
{
    const Trial& first = sweep.trials.front();
    std::vector<ResultsTable::Column> columns{{"Run"}, {"State"}};
    for (const auto& [key, value] : first.variant)
        columns.push_back({shortKey(key), value.find_first_not_of("0123456789.e+-") == std::string::npos});
    if (first.seed)
        columns.push_back({"Seed", true});
    if (first.fold)
        columns.push_back({"Fold", true});
    for (const std::string& metric : metrics)
        columns.push_back({headingOf(metric), true});
    columns.insert(columns.end(), {{"Parameters", true}, {"Time", true}});
    return columns;
}

} // namespace

std::optional<std::pair<std::string, double>> SweepResults::headline() const
{
    if (!best)
        return std::nullopt;
    const std::string name = shownMetrics(*this).front();
    const std::map<std::string, Spread>& scores = variants[*best].scores;
    return scores.contains(name) ? std::optional(std::pair(name, scores.at(name).mean)) : std::nullopt;
}

SweepResults resultsOf(const Sweep& sweep)
{
    SweepResults results;
    for (std::size_t begin = 0; begin < sweep.trials.size(); begin = results.variants.back().end)
        results.variants.push_back(resultOf(sweep, begin));
    for (const Trial& trial : sweep.trials) {
        if (results.metric.empty())
            results.metric = Scores{.values = trial.scores}.decidingMetric();
    }

    const auto merit = [&](std::size_t variant) {
        return metricNamed(results.metric).merit(results.variants[variant].scores.at(results.metric).mean);
    };
    for (std::size_t at = 0; at < results.variants.size(); ++at) {
        const bool ranks =
            results.variants[at].scores.contains(results.metric) && isComplete(sweep, results.variants[at]);
        if (ranks && (!results.best || merit(at) > merit(*results.best)))
            results.best = at;
    }
    return results;
}

ResultsTable tabulate(const Sweep& sweep)
{
    const SweepResults results = resultsOf(sweep);
    const std::vector<std::string> metrics = shownMetrics(results);
    ResultsTable table{.columns = columnsOf(sweep, metrics)};
    for (std::size_t at = 0; at < results.variants.size(); ++at) {
        const VariantResult& variant = results.variants[at];
        for (std::size_t trial = variant.begin; trial < variant.end; ++trial)
            table.rows.push_back({.cells = trialCells(sweep.trials[trial], metrics), .trial = trial});
        if (variant.end - variant.begin > 1 && !variant.scores.empty())
            table.rows.push_back({.cells = meanCells(sweep, variant, metrics)});
        table.rows.back().isBest = results.best == at && results.variants.size() > 1;
    }
    return table;
}

} // namespace strata
