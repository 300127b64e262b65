#include "cli/Options.h"
#include "cli/TrainingReport.h"
#include "runs/RunFolder.h"

#include <csignal>

namespace strata::cli {
namespace {

namespace fs = std::filesystem;

RunControl control;
std::atomic<int> stoppingSignal = 0;

extern "C" void stopOnSignal(int signal)
{
    stoppingSignal = signal;
    control.stop();
}

/// A repeated signal changes nothing: `timeout`, for one, sends its signal twice, and saving is quick.
void saveOnSignals()
{
    std::signal(SIGINT, stopOnSignal);
    std::signal(SIGTERM, stopOnSignal);
    if (std::signal(SIGHUP, stopOnSignal) == SIG_IGN) // Under nohup, the run is meant to outlive its terminal.
        std::signal(SIGHUP, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN); // Ctrl-C also ends a `tee` that reads the log.
    std::signal(SIGXFSZ, SIG_IGN); // So that a limit on file sizes is reported, as a full disk is.
}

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
    saveOnSignals();
    TrainingReport report(request.folder);
    const std::optional<RunRecord> record = train(request, report, control);
    report.conclude(record);
    switch (record ? record->state : RunState::Stopped) {
    case RunState::Finished: return Done;
    case RunState::Stopped: return Signalled + stoppingSignal;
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
