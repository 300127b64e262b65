#include "runner/RunData.h"

#include "runs/RunFollower.h"

#include <algorithm>

namespace strata {

void RunData::add(RunLog history)
{
    for (auto& [metric, points] : history.curves) {
        std::vector<MetricPoint>& curve = curves[metric];
        if (curve.empty())
            curve = std::move(points);
        else
            curve.insert(curve.end(), points.begin(), points.end());
    }
    std::ranges::move(history.messages, std::back_inserter(messages));
    std::ranges::move(history.snapshots, std::back_inserter(snapshots));
}

const MetricPoint* RunData::latest(std::string_view metric) const
{
    const auto found = curves.find(metric);
    return found == curves.end() ? nullptr : &found->second.back();
}

const MetricPoint* RunData::atOrAfter(std::string_view metric, std::int64_t step) const
{
    const auto found = curves.find(metric);
    if (found == curves.end())
        return nullptr;
    const auto point = std::ranges::lower_bound(found->second, step, {}, &MetricPoint::step);
    return point == found->second.end() ? nullptr : &*point;
}

RunProgress RunData::standing() const
{
    if (progress)
        return *progress;
    RunProgress stored{
        .phase = RunPhase::Training, .length = length(), .step = record.steps, .seconds = record.seconds};
    const MetricPoint* last = latest("train/loss");
    if (last == nullptr || record.state != RunState::Running)
        return stored;
    stored.step = last->step;
    stored.seconds = last->seconds;
    stored.secondsLeft =
        last->seconds / static_cast<double>(last->step) * static_cast<double>(record.plannedSteps - last->step);
    if (const MetricPoint* speed = latest("speed/samples_per_second"))
        stored.samplesPerSecond = speed->value;
    return stored;
}

} // namespace strata
