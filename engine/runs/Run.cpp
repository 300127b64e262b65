#include "runs/Run.h"

#include "runs/TrainingLoop.h"

namespace strata {

std::optional<RunRecord> train(const RunRequest& request, RunObserver& observer, const RunControl& control)
{
    Pacer pacer(observer, control);
    pacer.enter(RunPhase::Preparing);
    requireFreeFolder(request.folder);
    try {
        Preparation preparation(request, [&] { pacer.poll(); });
        RunWriter writer(request.folder, preparation.experiment(), preparation.record());
        return TrainingLoop(preparation, writer, pacer, observer).run();
    } catch (const StopRequested&) {
        return std::nullopt;
    }
}

} // namespace strata
