#include "runtable/LoggedRuns.h"

#include "core/Error.h"
#include "exchange/tensorboard/Runs.h"
#include "runs/store/RunFolder.h"
#include "tasks/Metric.h"

#include <cmath>

namespace strata {
namespace {

RunRecord recordOf(const Curves& curves, double started)
{
    RunRecord record{.state = RunState::Finished, .started = static_cast<std::int64_t>(started)};
    for (const auto& [metric, curve] : curves) {
        record.last.values[metric] = curve.back().value;
        record.steps = std::max(record.steps, curve.back().step);
        record.seconds = std::max(record.seconds, curve.back().seconds);
    }
    const std::string deciding = record.last.decidingMetric();
    if (deciding.empty())
        return record;
    const Metric ranking = metricNamed(deciding);
    const MetricPoint best = std::ranges::min(curves.at(deciding), {}, [&](const MetricPoint& point) {
        return std::isfinite(point.value) ? -ranking.merit(point.value) : INFINITY;
    });
    record.best = {.step = best.step, .values = {{deciding, best.value}}};
    return record;
}

ComparedRun rowOf(const tensorboard::Run& run)
{
    auto log = std::make_shared<TensorBoardLog>(TensorBoardLog{.hyperparameters = run.hyperparameters});
    for (const auto& [metric, points] : run.metrics) {
        std::vector<MetricPoint>& curve = log->curves[metric];
        for (const tensorboard::Point& point : points)
            curve.push_back({point.step, point.epoch, point.seconds, point.value});
    }
    return {{.folder = run.folder, .record = recordOf(log->curves, run.started), .label = {.name = run.name}}, {}, log};
}

} // namespace

LoggedRuns readLoggedRuns(const std::vector<std::filesystem::path>& logs, const std::stop_token& stop)
{
    LoggedRuns read;
    for (const std::filesystem::path& path : logs) {
        try {
            const tensorboard::Log log = tensorboard::readLog(path, stop);
            for (const tensorboard::Run& run : log.runs) {
                if (isRunFolder(run.folder))
                    read.ownRuns.push_back(run.folder);
                else
                    read.runs.push_back(rowOf(run));
            }
            read.faults.insert(read.faults.end(), log.faults.begin(), log.faults.end());
        } catch (const InputError& error) {
            read.faults.emplace_back(error.what());
        }
    }
    return read;
}

} // namespace strata
