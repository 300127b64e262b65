#include "runs/loop/Run.h"

#include "runs/loop/TrainingLoop.h"
#include "runs/store/FalseStart.h"

#include <fmt/core.h>

namespace strata {

std::optional<RunRecord> train(const RunRequest& request, RunObserver& observer, const RunControl& control)
{
    Pacer pacer(observer, control);
    pacer.enter(RunPhase::Preparing);
    std::optional<RunLock> lock;
    if (request.origin && request.origin->way == Origin::Way::Resume)
        lock.emplace(takeOverRun(request.folder));
    else
        requireFreeFolder(request.folder);

    const auto showTask = [&](std::string_view task, std::int64_t done, std::int64_t total) {
        pacer.progress().task = total > 0 ? fmt::format("{}: {}%", task, 100 * done / total) : std::string(task);
        pacer.publish();
        pacer.poll();
    };
    try {
        Preparation preparation(request, showTask);
        showTask({}, 0, 0);
        return TrainingLoop(request, preparation, std::move(lock), pacer, observer).run();
    } catch (const StopRequested&) {
        return std::nullopt;
    }
}

} // namespace strata
