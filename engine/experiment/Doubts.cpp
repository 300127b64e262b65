#include "experiment/Doubts.h"

#include "core/Text.h"

#include <fmt/core.h>

namespace strata {
namespace {

/// Even a new head on pretrained features takes about so many.
constexpr std::int64_t fewestUsefulSteps = 50;

void doubtSchedule(const Settings& schedule, const RunLength& length, std::vector<TrainingDoubt>& doubts)
{
    const std::string steps = counted(length.steps, "step");
    if (const std::int64_t warmup = schedule.integer("warmup"); warmup > length.steps) {
        doubts.push_back(
            {"learning_rate.warmup", fmt::format("The warm-up takes {}, but the run has {}, so the rate "
                                                 "never reaches its value. Shorten it, or train for longer.",
                                                 counted(warmup, "step"), steps)});
    }
    for (const char* key : {"value", "initial", "peak"}) {
        const bool rises = schedule.schema().find("final") && schedule.number("final") > 0;
        if (schedule.schema().find(key) && schedule.number(key) == 0 && !rises)
            doubts.push_back({fmt::format("learning_rate.{}", key), "At a rate of 0, nothing is learnt."});
    }
    if (schedule.type() != "piecewise" || schedule.numbers("boundaries").empty())
        return;
    const double stepsPerUnit = schedule.text("unit") == "epoch" ? static_cast<double>(length.stepsPerEpoch) : 1;
    if (schedule.numbers("boundaries").front() * stepsPerUnit >= static_cast<double>(length.steps)) {
        doubts.push_back(
            {"learning_rate.boundaries",
             fmt::format("The run ends after {}, before the first boundary, so the rate never changes.", steps),
             false});
    }
}

} // namespace

std::vector<TrainingDoubt> trainingDoubts(const Training& training, const Plan& plan, const RunLength& length)
{
    std::vector<TrainingDoubt> doubts;
    if (length.steps == 0)
        return doubts;
    doubtSchedule(training.learningRate, length, doubts);
    if (plan.totals.trainable == 0 && plan.totals.frozen > 0)
        doubts.push_back({"epochs", "Every layer is frozen, so nothing is learnt."});
    if (length.steps < fewestUsefulSteps) {
        doubts.push_back({training.settings.has("steps") ? "steps" : "epochs",
                          fmt::format("The run has only {}, too few for most models to learn in. Train for longer, or "
                                      "in smaller batches.",
                                      counted(length.steps, "step")),
                          false});
    }
    return doubts;
}

} // namespace strata
