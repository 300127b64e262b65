#include "runs/RateTest.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "data/Loader.h"
#include "runs/start/Preparation.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace strata {
namespace {

constexpr int fewestSteps = 20;
constexpr int mostSteps = 10'000;
/// The first losses, at rates that change nothing yet, give the level to compare with.
constexpr std::size_t levelSteps = 5;

void requireSound(const RateRange& range)
{
    if (!std::isfinite(range.highest / range.lowest) || range.lowest <= 0 || range.highest <= range.lowest)
        throw InputError("The range test needs a lowest rate above 0 and a highest above that, not {} and {}.",
                         range.lowest, range.highest);
    if (range.steps < fewestSteps || range.steps > mostSteps)
        throw InputError("The range test takes from {} to {} steps, not {}.", fewestSteps, mostSteps, range.steps);
}

/// On one device, and with a schedule of 1 throughout, so that the rate factor is the rate.
RunRequest testRequest(const RunRequest& request, int steps)
{
    RunRequest test{.experiment = request.experiment,
                    .device = ReplicaLayout(request.device, {}).devices.front(),
                    .threads = request.threads};
    Training& training = test.experiment.training;
    training.settings.set("epochs", {}).set("steps", std::int64_t{steps});
    training.learningRate = Training().learningRate.set("value", 1.0);
    return test;
}

double meanLoss(std::span<const RatePoint> points)
{
    double sum = 0;
    for (const RatePoint& point : points)
        sum += point.loss;
    return sum / static_cast<double>(points.size());
}

bool hasExploded(std::span<const RatePoint> points)
{
    return points.size() >= 2 * levelSteps &&
           meanLoss(points.last(levelSteps)) > 3 * meanLoss(points.first(levelSteps));
}

/// The deviation of the loss from batch to batch.
double noiseOf(std::span<const RatePoint> points)
{
    double squares = 0;
    for (std::size_t index = 1; index < points.size(); ++index)
        squares += std::pow(points[index].loss - points[index - 1].loss, 2);
    return std::sqrt(squares / static_cast<double>(2 * (points.size() - 1)));
}

/// Through text, so that a file shows 0.0003 rather than 0.00030000000000000003.
double rounded(double rate, int digits)
{
    return parseNumber<double>(fmt::format("{:.{}g}", rate, digits)).value_or(rate);
}

} // namespace

RateCurve rateCurveOf(std::vector<RatePoint> points)
{
    const std::size_t reach = std::max<std::size_t>(points.size() / 30, 2);
    const std::span<const RatePoint> all = points;
    for (std::size_t index = 0; index < points.size(); ++index) {
        const std::size_t first = index - std::min(index, reach);
        points[index].smoothed = meanLoss(all.subspan(first, std::min(index + reach + 1, all.size()) - first));
    }
    if (points.size() < 2 * levelSteps)
        return {.points = std::move(points)};

    const std::span<const RatePoint> start = all.first(std::max(levelSteps, all.size() / 8));
    const double level = meanLoss(start);
    const RatePoint lowest = std::ranges::min(all, {}, &RatePoint::smoothed);
    const double fall = level - lowest.smoothed;
    const double jitter = noiseOf(start) / std::sqrt(2 * reach + 1);
    if (fall <= std::max(0.03 * level, 5 * jitter))
        return {.points = std::move(points)};

    // The curve is a valley, and its lowest point may lie anywhere along the floor. So go by the two walls.
    const auto fallen =
        std::ranges::find_if(all, [&](const RatePoint& point) { return point.smoothed <= level - 0.9 * fall; });
    const auto risen = std::find_if(all.begin(), all.end() - 1, [&](const RatePoint& point) {
        return point.rate > lowest.rate && point.smoothed > level - 0.75 * fall;
    });
    const double suggestion = rounded(std::max(std::min(fallen->rate, risen->rate / 10), all.front().rate), 1);
    return {.points = std::move(points), .suggestion = suggestion};
}

RateCurve testRates(const RunRequest& request, const RateRange& range, const Progress& progress,
                    const std::function<void(const RateCurve&)>& grown)
{
    requireSound(range);
    Preparation preparation(testRequest(request, range.steps), progress);
    Trainer& trainer = preparation.trainer();
    Loader loader(preparation.dataset(), preparation.experiment().training);

    RateCurve curve;
    for (int step = 0; step < range.steps && !hasExploded(curve.points); ++step) {
        const double rate = range.lowest * std::pow(range.highest / range.lowest, step / (range.steps - 1.0));
        trainer.setRateFactor(rate);
        const double loss =
            trainer.step(*loader.next(), [&] { report(progress, "Trying rates", step, range.steps); }).loss;
        if (!std::isfinite(loss))
            break;
        curve.points.push_back({.rate = rate, .loss = loss});
        curve = rateCurveOf(std::move(curve.points));
        if (grown)
            grown(curve);
    }
    return curve;
}

Settings withPeakRate(Settings schedule, double rate)
{
    const auto isRate = [](const Setting& setting) {
        constexpr std::array keys{"value", "initial", "peak", "final", "minimum"};
        return std::ranges::find(keys, setting.key) != keys.end();
    };
    std::vector<std::string> keys;
    std::vector<double> rates;
    for (const Setting& setting : schedule.schema().settings) {
        if (isRate(setting)) {
            keys.push_back(setting.key);
            rates.push_back(schedule.number(setting.key));
        }
    }
    if (keys.empty())
        rates = schedule.numbers("values");
    if (rates.empty())
        return schedule;

    double& peak = *std::ranges::max_element(rates);
    const double factor = peak > 0 ? rate / peak : 0;
    for (double& other : rates)
        other = rounded(other * factor, 6);
    peak = rate;
    for (std::size_t index = 0; index < keys.size(); ++index)
        schedule.set(keys[index], rates[index]);
    if (keys.empty())
        schedule.set("values", rates);
    return schedule;
}

} // namespace strata
