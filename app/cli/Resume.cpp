#include "cli/Terminal.h"
#include "cli/Training.h"
#include "runs/start/Continuation.h"

#include <fmt/core.h>

namespace strata::cli {
namespace {

int resumeRun(const Arguments& arguments)
{
    const RunFolder run(arguments.text("RUN"));
    RunRequest request = adjusted(resumeRequest(run, arguments.texts("--set")), arguments);
    request.folder = arguments.text("RUN"); // Messages name it as it was typed.
    if (hasStepsLeft(run, request.experiment))
        return trainAndReport(request);

    const bool endedEarly = run.record().steps < run.record().plannedSteps;
    const char* limit = request.experiment.training.settings.has("steps") ? "steps" : "epochs";
    tell(RunMessage::Level::Note,
         fmt::format("{} has finished, so there is nothing to do. To train it further, {}.", arguments.text("RUN"),
                     endedEarly ? "change training.patience or training.target_loss with --set"
                                : fmt::format("raise its limit with --set training.{}=N", limit)));
    return Done;
}

} // namespace

Command resumeCommand()
{
    return {.name = "resume",
            .help = "Go on with a run from its last checkpoint, or extend a finished one",
            .options = {runArgument, laterDeviceOption, laterThreadsOption, rateFactorOption, setOption},
            .run = resumeRun,
            .spansProcesses = true};
}

} // namespace strata::cli
