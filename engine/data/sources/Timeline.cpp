#include "data/sources/Timeline.h"

#include "core/Error.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace strata::data {
namespace {

/// A clock that is put back repeats an hour, and a logger may repeat a line.
constexpr std::size_t rowsPerRepeat = 50;

std::size_t countRepeats(const Table& table, const Times& times, std::optional<int> seriesColumn)
{
    std::set<std::pair<std::string_view, double>> seen;
    std::size_t repeats = 0;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const std::string_view series = seriesColumn ? trimmed(table.cell(row, *seriesColumn)) : "";
        if (!std::isnan(times.values[row]) && !seen.emplace(series, times.values[row]).second)
            ++repeats;
    }
    return repeats;
}

/// `values` have a mean of 0.
double autocorrelation(const std::vector<double>& values, int lag)
{
    const double power = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    return power > 0 ? std::inner_product(values.begin() + lag, values.end(), values.begin(), 0.0) / power : 0;
}

/// Takes the mean out, and puts 0 into the gaps.
void centre(std::vector<double>& values)
{
    double sum = 0;
    double count = 0;
    for (const double value : values) {
        sum += std::isfinite(value) ? value : 0;
        count += std::isfinite(value) ? 1 : 0;
    }
    for (double& value : values)
        value = std::isfinite(value) ? value - sum / count : 0;
}

void removeTrend(std::vector<double>& centred)
{
    std::vector<double> steps(centred.size());
    std::iota(steps.begin(), steps.end(), 0.0);
    centre(steps);
    const double slope = std::inner_product(steps.begin(), steps.end(), centred.begin(), 0.0) /
                         std::inner_product(steps.begin(), steps.end(), steps.begin(), 0.0);
    for (std::size_t at = 0; at < centred.size(); ++at)
        centred[at] -= slope * steps[at];
}

std::map<std::string_view, std::vector<int>> rowsBySeries(const Table& table, const Times& times,
                                                          std::optional<int> seriesColumn, Remarks& remarks)
{
    std::map<std::string_view, std::vector<int>> rows;
    for (int row = 0; row < std::ssize(times.values); ++row) {
        if (std::isnan(times.values[row]))
            remarks.leaveOut("Rows whose time cannot be read", table.place(row));
        else if (!table.overflows(row))
            rows[seriesColumn ? trimmed(table.cell(row, *seriesColumn)) : ""].push_back(row);
    }
    return rows;
}

} // namespace

std::optional<int> findSeriesColumn(const Table& table, const Times& times, int timeColumn)
{
    const auto isTold = [&](std::optional<int> column) {
        return countRepeats(table, times, column) * rowsPerRepeat <= table.rows();
    };
    if (isTold({}))
        return std::nullopt;
    // A measurement tells rows apart too, but it would leave each series with a step or two.
    constexpr std::size_t shortestSeries = 20;
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
        std::set<std::string_view> names;
        for (std::size_t row = 0; row < table.rows() && names.size() * shortestSeries <= table.rows(); ++row)
            names.insert(trimmed(table.cell(row, column)));
        if (column != timeColumn && names.size() * shortestSeries <= table.rows() && isTold(column))
            return column;
    }
    return std::nullopt;
}

std::vector<Timeline> timelinesOf(const Table& table, const Times& times, std::optional<int> seriesColumn, double step,
                                  int mostMissing, Remarks& remarks)
{
    std::vector<Timeline> timelines;
    std::size_t repeats = 0;
    for (auto& [name, rows] : rowsBySeries(table, times, seriesColumn, remarks)) {
        std::ranges::stable_sort(rows, {}, [&](int row) { return times.values[row]; });
        Timeline& line = timelines.emplace_back(Timeline{printable(name)});
        for (const int row : rows) {
            const double pause = line.rows.empty() ? step : times.values[row] - line.moments.back();
            if (!line.rows.empty() && pause == 0) {
                if (++repeats * rowsPerRepeat > table.rows() + rowsPerRepeat) {
                    throw InputError(R"({}: it has the time of line {}, and many more times come twice. If the file )"
                                     R"(holds several series, give their "series_column".)",
                                     table.place(row), table.line(line.rows.back()));
                }
                remarks.leaveOut("Rows with the time of an earlier one", table.place(row));
                continue;
            }
            const double absent = step > 0 ? std::min<double>(std::round(pause / step) - 1, mostMissing) : 0;
            for (int count = 0; count < absent; ++count) {
                line.rows.push_back(Timeline::missing);
                line.moments.push_back(line.moments.back() + step);
            }
            line.rows.push_back(row);
            line.moments.push_back(times.values[row]);
        }
    }
    return timelines;
}

Seasonality seasonalityOf(std::vector<double> values)
{
    constexpr std::size_t mostValues = 20'000;
    constexpr int longestPeriod = 400;
    constexpr double leastPeak = 0.2;
    values.resize(std::min(values.size(), mostValues));
    if (values.size() < 4)
        return {};
    centre(values);
    Seasonality found{.memory = autocorrelation(values, 1)};
    removeTrend(values);

    // A season shows as a peak that stands out from the trough before it, where a slow drift only falls.
    std::vector<double> correlations(std::min(static_cast<int>(values.size() / 4), longestPeriod) + 2);
    for (int lag = 0; lag < std::ssize(correlations); ++lag)
        correlations[lag] = autocorrelation(values, lag);
    double trough = 1;
    double highest = leastPeak;
    for (int lag = 1; lag + 1 < std::ssize(correlations); ++lag) {
        const double here = correlations[lag];
        trough = std::min(trough, here);
        const bool isPeak =
            here >= correlations[lag - 1] && here >= correlations[lag + 1] && here - trough > leastPeak / 2;
        if (isPeak && here > highest + (found.period > 0 ? 0.05 : 0)) { // Its multiples are as high, but for noise.
            highest = here;
            found = {lag, std::max(found.memory, here)};
        }
    }
    return found;
}

} // namespace strata::data
