#include "cli/Options.h"
#include "cli/StoredRun.h"
#include "cli/Table.h"
#include "cli/Terminal.h"
#include "core/Text.h"
#include "model/Json.h"
#include "runs/Inference.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace strata::cli {
namespace {

void printJson(const Evaluation& evaluation, std::int64_t step)
{
    Json json = evaluation.score.metrics;
    json["split"] = splitName(evaluation.split);
    json["samples"] = evaluation.score.samples;
    json["step"] = step;
    fmt::print("{}\n", json.dump());
}

void printTable(const Evaluation& evaluation, std::int64_t step)
{
    Table table({{}, {.align = Table::Right}});
    table.add({"split", std::string(splitName(evaluation.split))});
    table.add({"samples", formatCount(evaluation.score.samples)});
    table.add({"step", formatCount(step)});
    for (const auto& [measure, value] : evaluation.score.metrics)
        table.add({measure, formatMeasure(measure, value)});
    table.print();
}

int evaluate(const Arguments& arguments)
{
    const TrainedModel model = openTrainedModel(arguments);
    const Split asked = *splitNamed(arguments.text("--split"));
    const auto warn = [](const std::string& warning) { tell(RunMessage::Level::Warning, warning); };
    Inference inference(model, arguments.text("--device"), arguments.count("--threads").value_or(0));
    const Evaluation evaluation = inference.evaluate(asked, warn, arguments.count("--batches").value_or(INT32_MAX));

    if (evaluation.split != asked)
        tell(RunMessage::Level::Note, "The run's data has no test split, so this scores validation.");
    if (evaluation.syntheticData)
        tell(RunMessage::Level::Note, syntheticDataNote);
    (arguments.has("--json") ? printJson : printTable)(evaluation, model.step);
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
