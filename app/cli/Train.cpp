#include "cli/Options.h"
#include "cli/Signals.h"
#include "cli/TrainingReport.h"
#include "runs/RunFolder.h"

namespace strata::cli {
namespace {

namespace fs = std::filesystem;

RunRequest requestFrom(const Arguments& arguments)
{
    const fs::path file = arguments.text("FILE");
    RunRequest request{.experiment = loadExperiment(file, arguments.texts("--set")),
                       .device = arguments.text("--device"),
                       .threads = arguments.count("--threads").value_or(0)};
    if (arguments.has("--init")) // Unlike a path in the file, it is relative to the working folder.
        request.experiment.training.settings.set("init", (fs::current_path() / arguments.text("--init")).string());
    request.folder = arguments.has("--out") ? fs::path(arguments.text("--out"))
                                            : newRunPath(defaultRunsFolder(), file.stem().string());
    return request;
}

int trainModel(const Arguments& arguments)
{
    const RunRequest request = requestFrom(arguments);
    const RunControl& control = saveOnSignals();
    TrainingReport report(request.folder);
    const std::optional<RunRecord> record = train(request, report, control);
    report.conclude(record);
    switch (record ? record->state : RunState::Stopped) {
    case RunState::Finished: return Done;
    case RunState::Stopped: return signalledExit();
    case RunState::Diverged: return Diverged;
    default: return FailedWhileRunning;
    }
}

} // namespace

Command trainCommand()
{
    return {.name = "train",
            .help = "Train an experiment into a new run folder",
            .options = {fileArgument,
                        {.name = "--out",
                         .help = "A new folder; by default, one that the window lists",
                         .valueName = "RUN"},
                        {.name = "--init", .help = "A safetensors file or a run to start from", .valueName = "WEIGHTS"},
                        deviceOption,
                        threadsOption,
                        setOption},
            .run = trainModel};
}

} // namespace strata::cli
