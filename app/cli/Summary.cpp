#include "cli/Options.h"
#include "cli/PlanTables.h"
#include "cli/Table.h"
#include "cli/Terminal.h"
#include "core/Error.h"
#include "core/Text.h"
#include "model/Experiment.h"
#include "model/Json.h"
#include "runs/RunFolder.h"

#include <nlohmann/json.hpp>

namespace strata::cli {
namespace {

struct Counts {
    Totals totals;
    std::int64_t total = 0;
    /// What PyTorch's way of counting has added.
    std::int64_t secondBiases = 0;
};

Counts count(const Plan& plan, bool asPyTorch)
{
    Counts counts{.totals = plan.totals, .total = plan.totals.parameters()};
    if (!asPyTorch)
        return counts;
    for (const PlannedTensor& tensor : plan.tensors) {
        if (!tensor.doubledInPyTorch)
            continue;
        (tensor.kind == TensorKind::Frozen ? counts.totals.frozen : counts.totals.trainable) += tensor.count();
        counts.secondBiases += tensor.count();
    }
    counts.total = counts.totals.trainable + counts.totals.frozen;
    return counts;
}

void printJson(const Plan& plan, const Counts& counts)
{
    Json tensors = Json::array();
    for (const PlannedTensor& tensor : plan.tensors)
        tensors.push_back({{"name", tensor.name}, {"shape", tensor.shape}});
    const Json summary{{"trainable", counts.totals.trainable},
                       {"frozen", counts.totals.frozen},
                       {"statistics", counts.totals.statistics},
                       {"total", counts.total},
                       {"macs", counts.totals.macs},
                       {"output", plan.output},
                       {"tensors", tensors}};
    fmt::print("{}\n", summary.dump());
}

void printTotals(const Experiment& experiment, const Plan& plan, const Counts& counts, bool asPyTorch)
{
    Table table({{}, {.align = Table::Right}, {}});
    table.add({"Tensors", formatCount(plan.tensors.size())});
    table.add({"Trainable", formatCount(counts.totals.trainable)});
    table.add({"Frozen", formatCount(counts.totals.frozen)});
    table.add({"Running statistics", formatCount(counts.totals.statistics), asPyTorch ? "not in the total" : ""});
    if (counts.secondBiases > 0)
        table.add({"Second LSTM biases", formatCount(counts.secondBiases), "in the counts above, as in PyTorch"});
    table.add({"Total", formatCount(counts.total)});
    table.add({"MACs", formatCount(counts.totals.macs), "for one sample"});
    table.add({"Training memory", formatBytes(trainingMemory(experiment.training, plan)),
               fmt::format("estimated, for batches of {}", formatCount(experiment.training.batchSize()))});
    table.print();
}

int summarise(const Arguments& arguments)
{
    const std::string& file = arguments.text("FILE");
    const Experiment experiment = isRunFolder(file) ? RunFolder(file).experiment(arguments.texts("--set"))
                                                    : loadExperiment(file, arguments.texts("--set"));
    const Plan plan = analyse(experiment.model);
    plan.requireSound();
    const bool asPyTorch = arguments.text("--convention") == "pytorch";
    const Counts counts = count(plan, asPyTorch);
    if (arguments.has("--json")) {
        printJson(plan, counts);
        return Done;
    }
    if (!experiment.name.empty())
        fmt::print("{}\n\n", printable(experiment.name));
    printPlanTables(plan);
    printTotals(experiment, plan, counts, asPyTorch);
    return Done;
}

} // namespace

Command summaryCommand()
{
    return {.name = "summary",
            .help = "Show a model's layers, tensors and totals",
            .options = {{.name = "FILE", .help = "An experiment file, or a run folder"},
                        {.name = "--convention", .help = "Whose way of counting", .choices = {"keras", "pytorch"}},
                        jsonOption,
                        setOption},
            .run = summarise};
}

} // namespace strata::cli
