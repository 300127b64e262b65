#include "cli/Training.h"
#include "runs/start/Continuation.h"

namespace strata::cli {
namespace {

int forkRun(const Arguments& arguments)
{
    const RunFolder run(arguments.text("RUN"));
    const std::filesystem::path folder = newFolder(arguments, run.path().filename().string() + " fork");
    std::vector<std::string> overrides = arguments.texts("--set");
    if (arguments.has("--recalibrate")) // Or else the statistics would go stale again with the next steps.
        overrides.insert(overrides.begin(), "training.recalibrate=true");
    RunRequest request = adjusted(forkRequest(run, arguments.text("--checkpoint"), folder, overrides), arguments);
    request.origin->recalibrate = arguments.has("--recalibrate");
    return trainAndReport(request);
}

} // namespace

Command forkCommand()
{
    Option checkpoint = checkpointOption;
    checkpoint.initial = "last";
    return {
        .name = "fork",
        .help = "Start a new run from a checkpoint of another, with changed settings",
        .options = {runArgument,
                    outOption,
                    checkpoint,
                    rateFactorOption,
                    {.name = "--recalibrate",
                     .help =
                         "First measure the statistics of every batch norm thoroughly, and set training.recalibrate",
                     .takes = Option::Takes::Nothing},
                    laterDeviceOption,
                    laterThreadsOption,
                    setOption},
        .run = forkRun,
        .spansProcesses = true};
}

} // namespace strata::cli
