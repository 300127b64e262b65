#include "cli/PlanTables.h"
#include "cli/StoredModel.h"
#include "cli/Table.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "core/Text.h"
#include "experiment/Experiment.h"
#include "network/MemoryEstimate.h"
#include "settings/Json.h"

#include <nlohmann/json.hpp>

namespace strata::cli {
namespace {

void printSummaryAsJson(const Plan& plan, const Counts& counts)
{
    Json tensors = Json::array();
    for (const PlannedTensor& tensor : plan.tensors)
        tensors.push_back({{"name", tensor.name}, {"shape", tensor.shape}});
    const Json summary{{"trainable", counts.trainable},
                       {"frozen", counts.frozen},
                       {"statistics", counts.statistics},
                       {"total", counts.total},
                       {"macs", plan.totals.macs},
                       {"output", plan.output},
                       {"tensors", tensors}};
    fmt::print("{}\n", summary.dump());
}

void printTotals(const Experiment& experiment, const Plan& plan, const Counts& counts, Convention convention)
{
    const bool asPyTorch = convention == Convention::PyTorch;
    const TrainingState state = trainingState(plan, experiment.training, convention);
    Table table({{}, {.align = Table::Right}, {}});
    table.add({"Tensors", formatCount(plan.tensors.size())});
    table.add({"Trainable", formatCount(counts.trainable)});
    table.add({"Frozen", formatCount(counts.frozen)});
    table.add({"Running statistics", formatCount(counts.statistics), asPyTorch ? "not in the total" : ""});
    if (counts.secondBiases > 0)
        table.add({"Second LSTM biases", formatCount(counts.secondBiases), "in the counts above, as in PyTorch"});
    table.add({"Total", formatCount(counts.total)});
    table.add({"Optimizer state", formatCount(state.optimizer), "not in the total"});
    if (state.average > 0)
        table.add({"Weight average", formatCount(state.average), "not in the total"});
    table.add({"MACs", formatCount(plan.totals.macs), "for one sample"});
    table.add({"Training memory", formatBytes(trainingMemory(experiment.training, plan)),
               fmt::format("estimated, for batches of {}", formatCount(experiment.training.batchSize()))});
    table.print();
    for (const std::string& note : conventionNotes(plan, convention))
        fmt::print("\n{}\n", note);
}

int summarise(const Arguments& arguments)
{
    const Experiment experiment = loadFileOrRun(arguments.text("FILE"), arguments.texts("--set"));
    const Plan plan = analyse(experiment.model);
    plan.requireSound();
    const Convention convention = conventionOf(arguments);
    const Counts counts = countParameters(plan, convention);
    if (arguments.has("--json")) {
        printSummaryAsJson(plan, counts);
        return Done;
    }
    if (!experiment.name.empty())
        fmt::print("{}\n\n", printable(experiment.name));
    printPlanTables(plan);
    printTotals(experiment, plan, counts, convention);
    return Done;
}

} // namespace

Command summaryCommand()
{
    return {.name = "summary",
            .help = "Show a model's layers, tensors and totals",
            .options = {{.name = "FILE", .help = "An experiment file, or a run folder"},
                        conventionOption,
                        jsonOption,
                        setOption},
            .run = summarise};
}

} // namespace strata::cli
