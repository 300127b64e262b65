#include "cli/Training.h"
#include "runs/Continuation.h"

namespace strata::cli {
namespace {

int forkRun(const Arguments& arguments)
{
    const RunFolder run(arguments.text("RUN"));
    const std::filesystem::path folder = newFolder(arguments, run.path().filename().string() + " fork");
    RunRequest request =
        adjusted(forkRequest(run, arguments.text("--checkpoint"), folder, arguments.texts("--set")), arguments);
    request.origin->recalibrate = arguments.has("--recalibrate");
    return trainAndReport(request);
}

} // namespace

Command forkCommand()
{
    Option checkpoint = checkpointOption;
    checkpoint.initial = "last";
    return {.name = "fork",
            .help = "Start a new run from a checkpoint of another, with changed settings",
            .options = {runArgument,
                        outOption,
                        checkpoint,
                        rateFactorOption,
                        {.name = "--recalibrate",
                         .help = "First measure the running statistics of every batch norm afresh",
                         .takes = Option::Takes::Nothing},
                        laterDeviceOption,
                        laterThreadsOption,
                        setOption},
            .run = forkRun,
            .spansProcesses = true};
}

} // namespace strata::cli
