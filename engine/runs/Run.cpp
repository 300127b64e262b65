#include "runs/Run.h"

#include "runs/TrainingLoop.h"

#include <fmt/core.h>

namespace strata {

std::optional<RunRecord> train(const RunRequest& request, RunObserver& observer, const RunControl& control)
{
    Pacer pacer(observer, control);
    pacer.enter(RunPhase::Preparing);
    requireFreeFolder(request.folder);
    const auto showTask = [&](std::string_view task, std::int64_t done, std::int64_t total) {
        pacer.progress().task = total > 0 ? fmt::format("{}: {}%", task, 100 * done / total) : std::string(task);
        pacer.publish();
        pacer.poll();
    };
    try {
        Preparation preparation(request, showTask);
        showTask({}, 0, 0);
        RunWriter writer(request.folder, preparation.experiment(), preparation.record());
        return TrainingLoop(preparation, writer, pacer, observer).run(request.hurdles);
    } catch (const StopRequested&) {
        return std::nullopt;
    }
}

} // namespace strata
