#include "cli/Options.h"
#include "cli/StoredRun.h"
#include "cli/Table.h"
#include "cli/TaskProgress.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "core/Text.h"
#include "evaluation/Inference.h"
#include "evaluation/PairedTest.h"
#include "runs/start/Lineage.h"
#include "settings/Json.h"
#include "tasks/Metric.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace strata::cli {
namespace {

struct Scored {
    Evaluation evaluation;
    std::int64_t step = 0;
    Vocabulary vocabulary;
};

std::map<std::string, std::optional<double>> figuresOf(const OutlineScore& score)
{
    return {{"dice", score.pooled.dice()},
            {"iou", score.pooled.iou()},
            {"case_dice", score.caseDice()},
            {"case_iou", score.caseIou()}};
}

void printOutlines(const Scored& scored)
{
    std::vector<Table::Column> columns{{"class"}, {"pixels", Table::Right}, {"cases", Table::Right}};
    const std::array measures{"dice", "iou", "case_dice", "case_iou"};
    for (const char* measure : measures)
        columns.push_back({measure, Table::Right});
    Table table(std::move(columns));
    for (const OutlineScore& score : scored.evaluation.score.outlines) {
        std::vector cells{scored.vocabulary.className(score.label), formatCount(score.pooled.actual),
                          formatCount(std::ssize(score.cases))};
        for (const char* measure : measures) {
            const std::optional<double> value = figuresOf(score).at(measure);
            cells.push_back(value ? fmt::format("{:.4f}", *value) : "");
        }
        table.add(std::move(cells));
    }
    fmt::print("\n");
    table.print();
}

Json jsonOfScores(const Scored& scored)
{
    Json json = scored.evaluation.score.metrics;
    json["split"] = splitName(scored.evaluation.split);
    json["samples"] = scored.evaluation.score.samples;
    json["also_trained_on"] = scored.evaluation.alsoTrainedOn;
    json["step"] = scored.step;
    json["baseline"] = scored.evaluation.baseline.metrics;
    json["baseline"]["rule"] = scored.evaluation.baseline.rule;
    for (const OutlineScore& score : scored.evaluation.score.outlines) {
        Json entry{{"name", scored.vocabulary.className(score.label)}};
        for (const auto& [measure, value] : figuresOf(score))
            entry[measure] = value ? Json(*value) : Json();
        entry["pixels"] = score.pooled.actual;
        entry["cases"] = score.cases.size();
        json["classes"].push_back(entry);
    }
    return json;
}

void printScores(const Scored& scored)
{
    const Baseline& baseline = scored.evaluation.baseline;
    Table table({{}, {.align = Table::Right}, {}});
    table.add({"split", std::string(splitName(scored.evaluation.split))});
    table.add({"samples", formatCount(scored.evaluation.score.samples)});
    if (scored.evaluation.alsoTrainedOn > 0)
        table.add({"also trained on", formatCount(scored.evaluation.alsoTrainedOn)});
    table.add({"step", formatCount(scored.step)});
    for (const auto& [measure, value] : scored.evaluation.score.metrics) {
        const Metric metric = metricNamed(measure);
        table.add(
            {measure, metric.format(value),
             baseline.metrics.contains(measure) ? "baseline " + metric.format(baseline.metrics.at(measure)) : ""});
    }
    table.print();
    fmt::print("\nThe baseline is {}.\n", printable(baseline.rule));
    if (!scored.evaluation.score.outlines.empty())
        printOutlines(scored);
}

double epochOf(const Scored& scored, const RunRecord& record)
{
    return static_cast<double>(scored.step) / static_cast<double>(record.stepsPerEpoch);
}

bool isBest(const Scored& scored, const RunRecord& record)
{
    return !record.best.values.empty() && record.best.step == scored.step;
}

void printAllAsJson(const std::vector<Scored>& all, const RunRecord& record)
{
    Json list = Json::array();
    for (const Scored& scored : all) {
        list.push_back(jsonOfScores(scored));
        list.back()["epoch"] = epochOf(scored, record);
        list.back()["best"] = isBest(scored, record);
    }
    fmt::print("{}\n", Json{{"checkpoints", list}}.dump());
}

void printAllAsTable(const std::vector<Scored>& all, const RunRecord& record)
{
    const Evaluation& first = all.front().evaluation;
    std::vector<Table::Column> columns{{"step", Table::Right}, {"epoch", Table::Right}};
    for (const auto& [measure, value] : first.score.metrics)
        columns.push_back({measure, Table::Right});
    columns.emplace_back();

    Table table(std::move(columns));
    for (const Scored& scored : all) {
        std::vector cells{formatCount(scored.step), fmt::format("{:.2f}", epochOf(scored, record))};
        const Metrics& own = scored.evaluation.score.metrics;
        for (const auto& [measure, value] : first.score.metrics)
            cells.push_back(own.contains(measure) ? metricNamed(measure).format(own.at(measure)) : "");
        cells.emplace_back(isBest(scored, record) ? "best in validation" : "");
        table.add(std::move(cells));
    }
    std::vector<std::string> cells(2);
    const Metrics& baseline = first.baseline.metrics;
    for (const auto& [measure, value] : first.score.metrics)
        cells.push_back(baseline.contains(measure) ? metricNamed(measure).format(baseline.at(measure)) : "");
    cells.push_back("baseline: " + first.baseline.rule);
    table.add(std::move(cells));
    fmt::print("{} of the {} split\n\n", counted(first.score.samples, "sample"), splitName(first.split));
    table.print();
}

/// Scores one model after another of the same run, whose data it opens once.
class Scorer {
public:
    explicit Scorer(const Arguments& arguments)
        : m_arguments(arguments), m_asked(*splitNamed(arguments.text("--split")))
    {
    }

    Scored score(const TrainedModel& model)
    {
        Inference inference(model, m_arguments.text("--device"), m_arguments.count("--threads").value_or(0));
        if (!m_dataset)
            openData(model);
        const std::int64_t batches = m_arguments.count("--batches").value_or(INT32_MAX);
        return {inference.evaluate(*m_dataset, m_asked, warn, batches),
                model.step,
                {.classes = m_dataset->resolved().classes}};
    }

private:
    static void warn(const std::string& warning) { tell(RunMessage::Level::Warning, warning); }

    void openData(const TrainedModel& model)
    {
        m_dataset = openScoringData(model, m_asked, TaskProgress());
        std::ranges::for_each(dataCaveats(model, *m_dataset), warn);
        const Split scored = splitToScore(*m_dataset, m_asked);
        if (const Subset& subset = m_dataset->split(scored); subset.alsoTrainedOn > 0)
            warn(describeOverlap(subset));
        if (scored != m_asked)
            tell(RunMessage::Level::Note, "The run's data has no test split, so this scores validation.");
        if (m_dataset->isSynthetic())
            tell(RunMessage::Level::Note, syntheticDataNote);
    }

    const Arguments& m_arguments;
    Split m_asked;
    std::optional<Dataset> m_dataset;
};

/// Tells of each checkpoint that cannot be loaded, and leaves it out.
std::vector<Scored> scoreEach(const std::map<std::int64_t, std::filesystem::path>& files, const Arguments& arguments)
{
    Scorer scorer(arguments);
    TaskProgress progress;
    std::vector<Scored> all;
    for (const auto& [step, file] : files) {
        progress("Scoring checkpoints", std::ssize(all), std::ssize(files));
        std::optional<TrainedModel> model;
        try {
            model = openTrainedModel(arguments, std::to_string(step));
        } catch (const InputError& error) {
            tell(RunMessage::Level::Error, error.what());
            continue;
        }
        all.push_back(scorer.score(*model));
    }
    return all;
}

int evaluateAll(const Arguments& arguments)
{
    if (arguments.text("--checkpoint") != checkpointOption.initial)
        throw InputError("Give either --checkpoint or --all-checkpoints.");
    const RunFolder run(arguments.text("RUN"));
    run.experiment(arguments.texts("--set")); // A fault here would otherwise be told for each checkpoint.
    const auto files = checkpointFiles(run.path() / RunFolder::checkpointsFolder);
    if (files.empty())
        throw InputError("{} has no checkpoint.", run.path().string());

    const std::vector<Scored> all = scoreEach(files, arguments);
    if (!all.empty())
        (arguments.has("--json") ? printAllAsJson : printAllAsTable)(all, run.record());
    return all.size() == files.size() ? Done : BadInput;
}

int compareRuns(const Arguments& arguments)
{
    if (arguments.has("--all-checkpoints") || arguments.has("--batches"))
        throw InputError("--against compares one checkpoint of each run, on the whole split.");
    const std::string& other = arguments.text("--against");
    const PairedTest result =
        compareModels(openTrainedModel(arguments),
                      loadTrainedModel(RunFolder(other), "best", weightKindOf(arguments), arguments.texts("--set")),
                      *splitNamed(arguments.text("--split")), TaskProgress());
    const Json json{{"split", splitName(result.split)},
                    {"samples", result.samples},
                    {"metric", result.metric},
                    {"scores", result.scores},
                    {"difference", result.difference.value},
                    {"low", result.difference.low},
                    {"high", result.difference.high},
                    {"p", result.p}};
    fmt::print("{}\n",
               arguments.has("--json") ? json.dump() : printable(result.describe(arguments.text("RUN"), other)));
    return Done;
}

int evaluate(const Arguments& arguments)
{
    if (arguments.has("--against"))
        return compareRuns(arguments);
    if (arguments.has("--all-checkpoints"))
        return evaluateAll(arguments);
    const Scored scored = Scorer(arguments).score(openTrainedModel(arguments));
    if (arguments.has("--json"))
        fmt::print("{}\n", jsonOfScores(scored).dump());
    else
        printScores(scored);
    const Evaluation& evaluation = scored.evaluation;
    if (const std::string metric = evaluation.baseline.unbeatenIn(evaluation.score.metrics); !metric.empty())
        tell(RunMessage::Level::Warning, "The model does not beat its baseline. " +
                                             evaluation.baseline.compare(metric, evaluation.score.metrics.at(metric)));
    return Done;
}

} // namespace

Command evaluateCommand()
{
    return {.name = "evaluate",
            .help = "Score a run on one split of its data",
            .options = {runArgument,
                        {.name = "--split", .help = "The samples to score", .choices = {"test", "validation", "train"}},
                        checkpointOption,
                        {.name = "--against",
                         .help = "Say whether this other run differs on the same samples by more than chance",
                         .valueName = "OTHER"},
                        {.name = "--all-checkpoints",
                         .help = "Score every checkpoint that the run has kept, into one table",
                         .takes = Option::Takes::Nothing},
                        weightsOption,
                        {.name = "--batches",
                         .help = "Score only the first N batches",
                         .takes = Option::Takes::Count,
                         .valueName = "N"},
                        jsonOption,
                        deviceOption,
                        threadsOption,
                        setOption},
            .run = evaluate};
}

} // namespace strata::cli
