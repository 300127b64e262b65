#include "cli/HeldOut.h"

#include "cli/Table.h"
#include "cli/Terminal.h"
#include "core/Text.h"
#include "tasks/Metric.h"

#include <nlohmann/json.hpp>

namespace strata::cli {
namespace {

constexpr int mostPrintedClasses = 12;

void printConfusion(const Confusion& confusion)
{
    std::vector<Table::Column> columns{{"Truth, and predicted as"}};
    for (const std::string& label : confusion.labels)
        columns.push_back({label, Table::Right});
    Table table(columns);
    for (int truth = 0; truth < confusion.size(); ++truth) {
        std::vector<std::string> cells{confusion.labels[truth]};
        for (int predicted = 0; predicted < confusion.size(); ++predicted)
            cells.push_back(formatCount(confusion.count({truth, predicted})));
        table.add(cells);
    }
    table.print();
    fmt::print("\n");
}

Json confusionJson(const ErrorAnalysis& pooled)
{
    const Confusion& confusion = pooled.confusion;
    Json json{{"labels", confusion.labels}, {"cells", Json::array()}};
    for (const auto& [place, cell] : confusion.cells)
        json["cells"].push_back({place.truth, place.predicted, cell.count});
    return json;
}

} // namespace

void printHeldOut(const CrossValidation& results)
{
    std::vector<Table::Column> columns{{"Held out"}, {"Pooled (95% interval)", Table::Right}};
    for (std::size_t fold = 0; fold < results.folds.size(); ++fold)
        columns.push_back({fmt::format("Fold {}", fold), Table::Right});
    Table table(columns);
    for (const std::string& metric : results.metrics()) {
        std::vector<std::string> cells{metricNamed(metric).title, formatEstimate(metric, results.estimates.at(metric))};
        for (const CrossValidation::Fold& fold : results.folds)
            cells.push_back(fold.metrics.contains(metric) ? metricNamed(metric).format(fold.metrics.at(metric)) : "");
        table.add(cells);
    }
    table.print();
    fmt::print("\n{}\n\n", printable(results.describe()));
    if (results.pooled.confusion.size() > 0 && results.pooled.confusion.size() <= mostPrintedClasses)
        printConfusion(results.pooled.confusion);
}

Json heldOutJson(const CrossValidation& results)
{
    const ErrorAnalysis& pooled = results.pooled;
    Json json{{"samples", pooled.scoredSamples.size()}, {"groups", results.groups}};
    for (const auto& [metric, estimate] : results.estimates)
        json["metrics"][metric] = {{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
    for (const CrossValidation::Fold& fold : results.folds) {
        json["folds"].push_back({{"run", fold.model->run.filename()}, {"metrics", fold.metrics}});
        if (!results.positive.empty())
            json["folds"].back()["threshold"] = fold.threshold;
    }
    if (!results.positive.empty())
        json["positive"] = results.positive;
    if (pooled.confusion.size() > 0)
        json["confusion"] = confusionJson(pooled);
    for (std::size_t row = 0; row < pooled.rocs.size(); ++row) {
        for (const Roc::Point& point : pooled.rocs[row] ? pooled.rocs[row]->points : std::vector<Roc::Point>())
            json["roc"][pooled.confusion.labels[row]].push_back({point.falseAlarms, point.found});
    }
    for (const ScoredSample& sample : pooled.scoredSamples) {
        if (pooled.question.task->takes(LabelKind::Classes) && sample.truth != sample.predicted) {
            json["mistakes"].push_back({{"sample", results.dataset.correctionOf(sample.row).sample},
                                        {"truth", pooled.question.names[sample.truth.front()]},
                                        {"prediction", pooled.question.names[sample.predicted.front()]}});
        }
    }
    return json;
}

} // namespace strata::cli
