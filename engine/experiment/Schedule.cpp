#include "experiment/Schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace strata {
namespace {

double halfCosine(double from, double to, double progress)
{
    return to + (from - to) * (1 + std::cos(std::numbers::pi * progress)) / 2;
}

double elapsed(const Settings& schedule, const RunLength& length, std::int64_t done)
{
    return static_cast<double>(done) / static_cast<double>(schedule.text("unit") == "epoch" ? length.stepsPerEpoch : 1);
}

double piecewise(const Settings& schedule, double time)
{
    const std::vector<double> values = schedule.numbers("values");
    const auto passed = std::ranges::count_if(schedule.numbers("boundaries"), [&](double at) { return time > at; });
    // A schedule is drawn while it is typed, when the two lists need not match yet.
    return values.empty() ? 0 : values[std::min(passed, std::ssize(values) - 1)];
}

double exponential(const Settings& schedule, double time)
{
    const double power = time / schedule.number("every");
    // Without the nudge, 0.6 / 0.2 would be floored to 2.
    const double stairs = std::floor(power + 1e-9);
    return schedule.number("initial") * std::pow(schedule.number("rate"), schedule.flag("staircase") ? stairs : power);
}

double oneCycle(const Settings& schedule, double progress)
{
    const double peak = schedule.number("peak");
    const double rise = schedule.number("rise");
    return progress < rise ? halfCosine(peak / 25, peak, progress / rise)
                           : halfCosine(peak, schedule.number("final"), (progress - rise) / (1 - rise));
}

double beforeWarmUp(const Settings& schedule, const RunLength& length, std::int64_t done)
{
    const double progress =
        static_cast<double>(done) / static_cast<double>(std::max<std::int64_t>({length.steps, done, 1}));
    const std::string& type = schedule.type();
    if (type == "piecewise")
        return piecewise(schedule, elapsed(schedule, length, done));
    if (type == "exponential")
        return exponential(schedule, elapsed(schedule, length, done));
    if (type == "cosine")
        return halfCosine(schedule.number("initial"), schedule.number("final"), progress);
    if (type == "one_cycle")
        return oneCycle(schedule, progress);
    return schedule.number(type == "plateau" ? "initial" : "value");
}

} // namespace

double plannedRate(const Settings& schedule, const RunLength& length, std::int64_t done)
{
    const std::int64_t warmUp = schedule.integer("warmup");
    const double share = done < warmUp ? static_cast<double>(done + 1) / static_cast<double>(warmUp) : 1;
    return share * beforeWarmUp(schedule, length, done);
}

} // namespace strata
