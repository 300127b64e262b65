#include "session/Continuation.h"

#include "core/ReadError.h"
#include "runner/RunData.h"
#include "runs/start/Continuation.h"

namespace strata {
namespace {

/// The "fashion-cnn" of "fashion-cnn-3".
std::string withoutNumber(const std::string& name)
{
    const std::size_t last = name.find_last_not_of("0123456789");
    return last != std::string::npos && name[last] == '-' ? name.substr(0, last) : name;
}

} // namespace

std::vector<std::int64_t> savedSteps(const RunData& run)
try {
    const auto files = checkpointFiles(run.folder / RunFolder::checkpointsFolder);
    std::vector<std::int64_t> steps;
    steps.reserve(files.size());
    for (const auto& [step, file] : files)
        steps.push_back(step);
    return steps;
} catch (const ReadError&) {
    return {};
}

Continuation resumption(const RunData& run)
{
    return {.origin = {.way = Origin::Way::Resume, .run = run.folder}};
}

Continuation restartLower(const RunData& run)
{
    return {.origin = {.way = Origin::Way::Fork, .run = run.folder, .rateFactor = restartFactor}};
}

Continuation recalibration(const RunData& run)
{
    // The last rather than the best, which the faulty statistics have chosen. Only after a divergence may it be ruined.
    const std::vector<std::int64_t> saved = savedSteps(run);
    const bool takesBest = run.record.state == RunState::Diverged && !run.record.best.values.empty();
    const std::int64_t step = takesBest || saved.empty() ? run.record.best.step : saved.back();
    return {.origin = {.way = Origin::Way::Fork,
                       .run = run.folder,
                       .checkpoint = std::to_string(step),
                       .recalibrate = true},
            .experiment = withLimit(run.experiment, "steps", step)};
}

std::string decidingLimit(const Training& training, std::int64_t trainingSamples)
{
    const Settings& settings = training.settings;
    return settings.has("steps") && settings.integer("steps") == runLength(training, trainingSamples).steps ? "steps"
                                                                                                            : "epochs";
}

Experiment withLimit(Experiment experiment, const std::string& key, std::int64_t value)
{
    experiment.training.settings.set("epochs", {}).set("steps", {}).set(key, value);
    return experiment;
}

RunRequest requestFor(const Continuation& continuation, const std::filesystem::path& runsFolder)
{
    const Origin& origin = continuation.origin;
    const RunFolder run(origin.run);
    RunRequest request =
        origin.way == Origin::Way::Resume
            ? resumeRequest(run)
            : forkRequest(run, origin.checkpoint, newRunPath(runsFolder, withoutNumber(run.path().filename())));
    request.origin->rateFactor = origin.rateFactor;
    request.origin->recalibrate = origin.recalibrate;
    if (continuation.experiment)
        request.experiment = *continuation.experiment;
    return request;
}

} // namespace strata
