#pragma once

#include "runs/Points.h"
#include "runs/loop/Run.h"
#include "runs/store/RunFolder.h"

namespace strata::test {

struct Listener : RunObserver {
    void measured(const Scalar& scalar) override { curves[scalar.metric].push_back(scalar.point); }
    void said(const RunMessage& message) override { messages += message.text + '\n'; }
    void progressed(const RunProgress& progress) override
    {
        if (steer)
            steer(progress);
    }

    Curves curves;
    std::string messages;
    std::function<void(const RunProgress&)> steer;
    RunControl control;
};

/// Runs of the points experiment, in a folder of their own.
struct Bench {
    RunRequest request(const std::string& name, const std::vector<std::string>& overrides = {}) const
    {
        return {.experiment = loadExperiment(file, overrides), .folder = scratch / name, .threads = 1};
    }

    RunFolder run(const char* name, const std::vector<std::string>& overrides = {})
    {
        return run(request(name, overrides));
    }

    RunFolder run(const RunRequest& request)
    {
        listener.curves.clear();
        train(request, listener, listener.control);
        return RunFolder(request.folder);
    }

    Scratch scratch;
    std::filesystem::path file = writePointsExperiment(scratch);
    Listener listener;
};

/// Stops a run as a signal would. A stopped control stays stopped, so this run has a listener of its own.
inline RunFolder stoppedAt(const RunRequest& request, std::int64_t step, RunPhase phase = RunPhase::Training)
{
    Listener listener;
    listener.steer = [&](const RunProgress& progress) {
        if (progress.step == step && progress.phase == phase)
            listener.control.stop();
    };
    train(request, listener, listener.control);
    return RunFolder(request.folder);
}

inline std::vector<std::int64_t> stepsOf(const std::vector<MetricPoint>& curve)
{
    std::vector<std::int64_t> steps(curve.size());
    std::ranges::transform(curve, steps.begin(), &MetricPoint::step);
    return steps;
}

} // namespace strata::test
