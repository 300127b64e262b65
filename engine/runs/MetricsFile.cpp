#include "runs/MetricsFile.h"

#include "core/Error.h"
#include "core/Files.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace strata {
namespace {

template <typename Number>
bool parseNumber(std::string_view text, Number& number)
{
    const char* end = std::to_address(text.end());
    const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, number);
    return error == std::errc() && stop == end;
}

/// Removes the text up to the next `separator`, and that too.
std::string_view takeUntil(std::string_view& text, char separator)
{
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

std::string_view takeLine(std::string_view& text)
{
    std::string_view line = takeUntil(text, '\n');
    if (line.ends_with('\r')) // As Git on Windows leaves it.
        line.remove_suffix(1);
    return line;
}

} // namespace

void appendMetricsRow(std::string& text, const Scalar& scalar)
{
    const MetricPoint& point = scalar.point;
    const double value = std::isnan(point.value) ? std::abs(point.value) : point.value; // Never "-nan".
    fmt::format_to(std::back_inserter(text), "{},{:.9g},{:.6f},{},{:.9g}\n", point.step, point.epoch, point.seconds,
                   scalar.metric, value);
}

void parseMetrics(std::string_view lines, const std::filesystem::path& file, std::int64_t firstLine, Curves& curves)
{
    std::int64_t number = firstLine;
    if (std::string_view header = metricsHeader; !lines.empty() && number == 1) {
        if (takeLine(lines) != takeLine(header))
            throw InputError("{}, line 1: the header must be {}.", file.string(),
                             metricsHeader.substr(0, metricsHeader.size() - 1));
        ++number;
    }
    for (; !lines.empty(); ++number) {
        std::string_view line = takeLine(lines);
        MetricPoint point;
        const bool placed = parseNumber(takeUntil(line, ','), point.step) &&
                            parseNumber(takeUntil(line, ','), point.epoch) &&
                            parseNumber(takeUntil(line, ','), point.seconds);
        const std::string_view metric = takeUntil(line, ',');
        if (!placed || !parseNumber(line, point.value))
            throw InputError("{}, line {}: this is not a step, an epoch, seconds, a metric and its value.",
                             file.string(), number);
        auto curve = curves.find(metric);
        if (curve == curves.end())
            curve = curves.try_emplace(std::string(metric)).first;
        curve->second.push_back(point);
    }
}

Curves readMetrics(const std::filesystem::path& file)
{
    const std::string bytes = readFile(file);
    Curves curves;
    parseMetrics(std::string_view(bytes).substr(0, bytes.rfind('\n') + 1), file, 1, curves);
    return curves;
}

} // namespace strata
