#include "cli/Training.h"

#include "cli/Signals.h"
#include "cli/TrainingReport.h"
#include "core/Error.h"
#include "core/Parsing.h"
#include "parallel/ReplicaLayout.h"
#include "runs/store/RunFolder.h"

#include <cmath>

namespace strata::cli {

double positiveNumber(const Arguments& arguments, const std::string& name)
{
    const double number = parseNumber<double>(arguments.text(name)).value_or(0);
    if (!std::isfinite(number) || number <= 0)
        throw InputError("{}: must be a number above 0, not \"{}\".", name, arguments.text(name));
    return number;
}

std::filesystem::path newFolder(const Arguments& arguments, std::string_view title)
{
    return arguments.has("--out") ? std::filesystem::path(arguments.text("--out"))
                                  : newRunPath(defaultRunsFolder(), title);
}

RunRequest adjusted(RunRequest request, const Arguments& arguments)
{
    if (arguments.has("--device")) {
        if (ReplicaLayout(arguments.text("--device"), {}).replicas != ReplicaLayout(request.device, {}).replicas)
            request.threads = 0; // The cores are shared out afresh.
        request.device = arguments.text("--device");
    }
    request.threads = arguments.count("--threads").value_or(request.threads);
    if (arguments.has("--rate-factor"))
        request.origin->rateFactor = positiveNumber(arguments, "--rate-factor");
    return request;
}

int trainAndReport(const RunRequest& request)
{
    const RunControl& control = saveOnSignals();
    TrainingReport report(request.folder);
    const std::optional<RunRecord> record = train(request, report, control);
    report.conclude(record);
    switch (record ? record->state : RunState::Stopped) {
    case RunState::Finished: return Done;
    case RunState::Stopped: return control.stopped() ? signalledExit() : Done; // Or else an order stopped it.
    case RunState::Diverged: return Diverged;
    default: return FailedWhileRunning;
    }
}

} // namespace strata::cli
