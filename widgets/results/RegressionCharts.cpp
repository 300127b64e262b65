#include "results/RegressionCharts.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace strata {
namespace {

/// More would only hide each other.
constexpr std::int64_t mostDots = 4000;
constexpr int greyOfTruth = 7;

QString outputName(const ErrorAnalysis& analysis, int output)
{
    const std::string& name = analysis.question.names[output];
    return name == std::to_string(output) ? RegressionCharts::tr("output %1").arg(output)
                                          : QString::fromStdString(name);
}

/// `place` is given a sample's truth and its prediction.
ChartLine cloudOf(const ErrorAnalysis& analysis, int output, ChartPoint (*place)(double, double))
{
    std::vector<ChartPoint> points;
    const std::int64_t count = std::ssize(analysis.scoredSamples);
    for (std::int64_t at = 0; at < count; at += ceilDivide(count, mostDots)) {
        const ScoredSample& sample = analysis.scoredSamples[at];
        if (std::isfinite(sample.outputs[output]))
            points.push_back(place(sample.targets[output], sample.outputs[output]));
    }
    std::ranges::sort(points, {}, &ChartPoint::x);
    ChartLine cloud{.style = {RegressionCharts::tr("Samples"), 0, LineStyle::Kind::Cloud}};
    for (const ChartPoint point : points)
        cloud.raw.append(point);
    return cloud;
}

/// Where the cloud would lie if every prediction were right.
ChartLine idealLine(const ChartLine& cloud, double slope)
{
    ChartLine ideal{.style = {RegressionCharts::tr("No error"), greyOfTruth, LineStyle::Kind::Dashed}};
    if (!cloud.raw.empty()) {
        for (const double x : {cloud.raw.points().front().x, cloud.raw.points().back().x})
            ideal.raw.append({x, slope * x});
    }
    return ideal;
}

/// It breaks off where a step is missing.
ChartLine lineThrough(const std::map<std::int64_t, double>& values, const LineStyle& style)
{
    ChartLine line{.style = style};
    for (const auto& [step, value] : values) {
        if (!line.raw.empty() && !values.contains(step - 1))
            line.raw.append({static_cast<double>(step - 1), NAN});
        line.raw.append({static_cast<double>(step), value});
    }
    return line;
}

} // namespace

TitledChart RegressionCharts::predictedAgainstTrue(const ErrorAnalysis& analysis, int output)
{
    const QString name = outputName(analysis, output);
    const ChartLine cloud =
        cloudOf(analysis, output, [](double truth, double guess) { return ChartPoint{truth, guess}; });
    return {tr("Predicted against true"),
            {.xAxis = {tr("True %1").arg(name)},
             .yAxis = {tr("Predicted %1").arg(name)},
             .lines = {cloud, idealLine(cloud, 1)}}};
}

TitledChart RegressionCharts::residuals(const ErrorAnalysis& analysis, int output)
{
    const ChartLine cloud =
        cloudOf(analysis, output, [](double truth, double guess) { return ChartPoint{guess, truth - guess}; });
    return {tr("Residuals"),
            {.xAxis = {tr("Predicted %1").arg(outputName(analysis, output))},
             .yAxis = {tr("True less predicted")},
             .lines = {cloud, idealLine(cloud, 0)}}};
}

TitledChart RegressionCharts::forecast(const ErrorAnalysis& analysis, int output)
{
    const Forecast& forecast = analysis.forecast;
    const auto targets = static_cast<int>(forecast.targets.size());
    const int target = output % targets;
    const int horizon = static_cast<int>(analysis.outputs.size()) / targets;
    std::map<std::int64_t, double> truth;
    std::map<std::int64_t, double> predicted;
    for (const Forecast::Window& window : forecast.windows) {
        const ScoredSample& sample = analysis.scoredSamples[window.sample];
        const bool isNext = !predicted.contains(window.step + 1);
        for (int ahead = 0; ahead < horizon; ++ahead) {
            truth[window.step + 1 + ahead] = sample.targets[ahead * targets + target];
            if (isNext)
                predicted[window.step + 1 + ahead] = sample.outputs[ahead * targets + target];
        }
    }
    const QString label =
        horizon == 1 ? tr("Forecast, one step ahead") : tr("Forecast, made every %1 steps").arg(horizon);
    return {forecast.series.empty() ? tr("Forecast")
                                    : tr("Forecast for %1").arg(QString::fromStdString(forecast.series)),
            {.xAxis = {tr("Steps after %1").arg(QString::fromStdString(forecast.start)), ChartAxis::Format::Whole},
             .yAxis = {QString::fromStdString(forecast.targets[target])},
             .lines = {lineThrough(truth, {tr("Truth"), greyOfTruth}), lineThrough(predicted, {label})}}};
}

TitledChart RegressionCharts::overview(const ErrorAnalysis& analysis, int output)
{
    return analysis.forecast.windows.empty() ? predictedAgainstTrue(analysis, output) : forecast(analysis, output);
}

} // namespace strata
