#include "runs/store/MetricsFile.h"

#include "core/Error.h"
#include "core/Files.h"
#include "core/Parsing.h"

#include <fmt/format.h>

#include <cmath>

namespace strata {

void appendMetricsRow(std::string& text, const Scalar& scalar)
{
    const MetricPoint& point = scalar.point;
    const double value = std::isnan(point.value) ? std::abs(point.value) : point.value; // Never "-nan".
    fmt::format_to(std::back_inserter(text), "{},{:.9g},{:.6f},{},{:.9g}\n", point.step, point.epoch, point.seconds,
                   scalar.metric, value);
}

std::optional<Scalar> parseMetricsRow(std::string_view line)
{
    const auto step = parseNumber<std::int64_t>(takeUntil(line, ','));
    const auto epoch = parseNumber<double>(takeUntil(line, ','));
    const auto seconds = parseNumber<double>(takeUntil(line, ','));
    const std::string_view metric = takeUntil(line, ',');
    const auto value = parseNumber<double>(withoutBlanks(line)); // Git on Windows adds a carriage return.
    if (!step || !epoch || !seconds || !value)
        return std::nullopt;
    return Scalar{std::string(metric), {.step = *step, .epoch = *epoch, .seconds = *seconds, .value = *value}};
}

void parseMetrics(std::string_view lines, const std::filesystem::path& file, std::int64_t firstLine, Curves& curves)
{
    const std::string_view header = metricsHeader.substr(0, metricsHeader.size() - 1);
    lines = wholeLines(lines);
    for (std::int64_t number = firstLine; !lines.empty(); ++number) {
        const std::string_view line = takeUntil(lines, '\n');
        if (number == 1 && withoutBlanks(line) != header)
            throw InputError("{}, line 1: the header must be {}.", file.string(), header);
        if (const std::optional<Scalar> row = parseMetricsRow(line))
            curves[row->metric].push_back(row->point);
        else if (number > 1)
            throw InputError("{}, line {}: this is not a step, an epoch, seconds, a metric and its value.",
                             file.string(), number);
    }
}

Curves readMetrics(const std::filesystem::path& file)
{
    Curves curves;
    parseMetrics(readFile(file), file, 1, curves);
    return curves;
}

} // namespace strata
