#include "sweeps/Trials.h"

#include "core/Shape.h"
#include "evaluation/Inference.h"
#include "parallel/ReplicaLayout.h"
#include "runs/start/Continuation.h"
#include "runs/store/Failure.h"
#include "tasks/Metric.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr std::size_t fewestRivals = 3;
constexpr std::int64_t graceDivisor = 4;

void keepFinite(std::map<std::string, double>& scores, const std::string& metric, double value)
{
    if (std::isfinite(value))
        scores[metric] = value;
}

std::vector<double> courseOf(const RunFolder& run)
{
    const std::string metric = run.record().best.decidingMetric();
    const Curves curves = run.curves();
    std::vector<double> course;
    if (!curves.contains(metric))
        return course;
    const Metric deciding = metricNamed(metric);
    for (const MetricPoint& point : curves.at(metric)) {
        if (!std::isfinite(point.value))
            break;
        if (point.step == 0 || point.step % run.record().stepsPerEpoch != 0)
            continue;
        const double before = course.empty() ? point.value : course.back();
        course.push_back(deciding.merit(point.value) > deciding.merit(before) ? point.value : before);
    }
    return course;
}

TrialState stateOf(const RunRecord& record, const PruningThresholds& pruningThresholds)
{
    switch (record.state) {
    case RunState::Finished: return TrialState::Finished;
    case RunState::Diverged: return TrialState::Diverged;
    case RunState::Failed: return record.failure == processDiedFailure ? TrialState::Waiting : TrialState::Failed;
    case RunState::Running:
    case RunState::Stopped: break;
    }
    return isPruned(pruningThresholds, record) ? TrialState::StoppedEarly : TrialState::Waiting;
}

void scoreTestFold(const RunFolder& run, Trial& trial)
{
    const TrainedModel model = loadTrainedModel(run, "best", WeightKind::Raw);
    const std::string device = ReplicaLayout(run.record().device, {}).devices.front();
    const Evaluation evaluation =
        Inference(model, device, run.record().threads).evaluate(Split::Test, [](const std::string&) {});
    if (evaluation.split != Split::Test)
        return;
    for (const auto& [measure, value] : evaluation.score.metrics)
        keepFinite(trial.scores, "test/" + measure, value);
}

} // namespace

PruningThresholds pruningThresholdsFor(const Sweep& sweep, const Trial& trial)
{
    std::map<std::int64_t, std::vector<double>> reached;
    std::string metric;
    for (const Trial& rival : sweep.trials) {
        if (rival.fold != trial.fold || rival.course.empty())
            continue;
        metric = Scores{.values = rival.scores}.decidingMetric();
        for (std::int64_t epoch = 1; epoch <= std::ssize(rival.course); ++epoch)
            reached[epoch].push_back(rival.course[epoch - 1]);
    }

    PruningThresholds pruningThresholds;
    for (auto& [epoch, values] : reached) {
        if (values.size() < fewestRivals || epoch < ceilDivide(reached.rbegin()->first, graceDivisor))
            continue;
        std::ranges::sort(values);
        const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
        pruningThresholds[epoch] = {.metric = metric, .value = median};
    }
    return pruningThresholds;
}

RunRequest beginTrial(Sweep& sweep, std::size_t trial, const std::filesystem::path& parent, const std::string& device,
                      int threads)
{
    Trial& begun = sweep.trials.at(trial);
    const bool wasInterrupted = !begun.run.empty() && isRunFolder(parent / begun.run);
    RunRequest request =
        wasInterrupted ? resumeRequest(RunFolder(parent / begun.run))
                       : RunRequest{.experiment = sweep.experimentOf(begun), .folder = newRunPath(parent, sweep.title)};
    request.device = device;
    request.threads = threads;
    request.pruningThresholds = pruningThresholdsFor(sweep, begun);
    begun.state = TrialState::Running;
    begun.run = request.folder.filename().string();
    return request;
}

Trial concludeTrial(const Sweep& sweep, std::size_t trial, const std::filesystem::path& parent)
{
    Trial ended = sweep.trials.at(trial);
    if (!isRunFolder(parent / ended.run))
        return ended.afresh();
    try {
        const RunFolder run(parent / ended.run);
        const RunRecord& record = run.record();
        ended.state = stateOf(record, pruningThresholdsFor(sweep, ended));
        if (ended.state == TrialState::Waiting)
            return ended; // It keeps its run, to resume that.
        ended.failure = record.failure;
        ended.parameters = record.parameters;
        ended.seconds = record.seconds;
        if (ended.state != TrialState::Finished && ended.state != TrialState::StoppedEarly)
            return ended;

        for (const auto& [metric, value] : record.best.values)
            keepFinite(ended.scores, metric, value);
        if (ended.fold)
            scoreTestFold(run, ended);
        if (sweep.stopsPoorTrials)
            ended.course = courseOf(run);
    } catch (const std::exception& error) {
        ended.state = TrialState::Failed;
        ended.failure = describeFailure(error);
        ended.scores.clear();
    }
    return ended;
}

Trial refusedTrial(const Trial& trial, const std::string& reason)
{
    Trial refused = trial.afresh();
    refused.state = TrialState::Failed;
    refused.failure = reason;
    return refused;
}

} // namespace strata
