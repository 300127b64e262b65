#include "runs/start/Continuation.h"

#include "core/Error.h"
#include "core/Machine.h"
#include "parallel/ReplicaLayout.h"
#include "runs/start/EarlyStopping.h"

namespace strata {
namespace {

RunRequest requestLike(const RunFolder& run, const std::vector<std::string>& overrides)
{
    const RunRecord& record = run.record();
    // Another processor rounds otherwise anyway, and may have far fewer cores.
    const bool sameProcessor = record.deviceDescription.find(processorName()) != std::string::npos;
    const bool sameReplicas = ReplicaLayout(record.device, {}).replicas == record.replicas;
    return {.experiment = run.experiment(overrides),
            .device = record.device,
            .threads = sameProcessor && sameReplicas ? record.threads : 0};
}

} // namespace

RunRequest resumeRequest(const RunFolder& run, const std::vector<std::string>& overrides)
{
    RunRequest request = requestLike(run, overrides);
    request.folder = run.path();
    request.origin = {.way = Origin::Way::Resume, .run = run.path()};
    return request;
}

bool hasStepsLeft(const RunFolder& run, const Experiment& experiment)
{
    const RunRecord& record = run.record();
    if (record.state != RunState::Finished)
        return true;
    if (runLength(experiment.training, record.trainingSamples).steps <= record.steps)
        return false;
    try {
        const Checkpoint last = run.checkpoint("last");
        return !reasonToStopEarly(experiment.training, last.position, last.scores);
    } catch (const InputError&) {
        return true; // Resuming deals with the damage, and tells of it.
    }
}

RunRequest forkRequest(const RunFolder& run, const std::string& checkpoint, const std::filesystem::path& folder,
                       const std::vector<std::string>& overrides)
{
    RunRequest request = requestLike(run, overrides);
    request.folder = folder;
    request.origin = {.way = Origin::Way::Fork, .run = run.path(), .checkpoint = checkpoint};
    return request;
}

} // namespace strata
