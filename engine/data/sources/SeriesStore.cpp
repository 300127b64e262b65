#include "data/sources/SeriesStore.h"

#include "data/formats/Numbers.h"
#include "data/formats/Unicode.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace strata::data {

SeriesStore::SeriesStore(const Table& table, std::vector<Timeline> timelines, int timeColumn,
                         const std::vector<int>& columns, Cut cut, const Progress& progress)
    : m_name(table.name()),
      m_columns(static_cast<int>(columns.size())),
      m_cut(cut),
      m_timelines(std::move(timelines)),
      m_rows(table.rows())
{
    const char mark = table.decimalMark(columns);
    for (const Timeline& line : m_timelines) {
        Values& values = m_values.emplace_back();
        for (int step = 0, measured = 0; const int row : line.rows) {
            report(progress, "Reading a table", step, std::ssize(line.rows));
            const bool isThere = row != Timeline::missing;
            for (const int column : columns) {
                const auto value =
                    static_cast<float>(isThere ? table.number(table.cell(row, column), mark).value_or(NAN) : NAN);
                values.measured.push_back(value);
                values.filled.push_back(std::isfinite(value) || step == 0 ? value : values.filled.end()[-m_columns]);
            }
            measured += std::isfinite(values.measured.end()[-m_columns]) ? 1 : 0;
            values.measuredSoFar.push_back(measured);
            if (isThere) {
                m_rows[row] = {static_cast<int>(m_values.size()) - 1, step, table.line(row),
                               printable(trimmed(table.cell(row, timeColumn)))};
            }
            ++step;
        }
    }
}

bool SeriesStore::hasWindow(std::uint32_t position) const
{
    const TableRow& last = m_rows[position];
    const std::int64_t first = last.step + 1 - m_cut.window;
    if (last.series < 0 || first < 0)
        return false;
    const Values& values = m_values[last.series];
    const int measured = values.measuredSoFar[last.step] - (first > 0 ? values.measuredSoFar[first - 1] : 0);
    return 2 * measured >= m_cut.window && allFinite(std::span(values.filled).subspan(first * m_columns, m_columns)) &&
           allFinite(std::span(values.measured).subspan(std::int64_t{last.step} * m_columns, m_cut.targets));
}

std::vector<float> SeriesStore::futureOf(std::uint32_t position) const
{
    const TableRow& last = m_rows[position];
    std::vector<float> future(static_cast<std::size_t>(m_cut.horizon) * m_cut.targets, NAN);
    const std::int64_t left = last.series < 0 ? 0 : std::ssize(m_timelines[last.series].rows) - last.step - 1;
    for (std::int64_t ahead = 0; ahead < std::min<std::int64_t>(m_cut.horizon, left); ++ahead) {
        std::copy_n(m_values[last.series].measured.begin() + (last.step + 1 + ahead) * m_columns, m_cut.targets,
                    future.begin() + ahead * m_cut.targets);
    }
    return future;
}

SeriesWindow SeriesStore::windowAt(std::uint32_t position) const
{
    const TableRow& last = m_rows[position];
    const Timeline& line = m_timelines[last.series];
    const auto values = m_values[last.series].filled.begin() + std::int64_t{last.step} * m_columns;
    return {.series = line.name,
            .step = last.step,
            .time = last.time,
            .start = line.moments[last.step + 1 - m_cut.window],
            .end = line.moments[std::min<std::size_t>(last.step + m_cut.horizon, line.moments.size() - 1)],
            .lastValues = {values, values + m_cut.targets}};
}

Sample SeriesStore::read(std::uint32_t position, int /*enoughSide*/) const
{
    const TableRow& last = m_rows[position];
    const auto end = m_values[last.series].filled.begin() + (std::int64_t{last.step} + 1) * m_columns;
    return {.shape = {m_cut.window, m_columns},
            .values = {end - std::int64_t{m_cut.window} * m_columns, end},
            .endsInChannels = true};
}

std::string SeriesStore::name(std::uint32_t position) const
{
    return fmt::format("{}, the window up to line {} ({})", m_name, m_rows[position].line, m_rows[position].time);
}

std::uint64_t SeriesStore::contentHash(std::uint32_t position) const
{
    const TableRow& last = m_rows[position];
    const Timeline& line = m_timelines[last.series];
    // The window's length plays no part, so that a run with another still knows what an earlier one has trained on.
    const auto values = std::span(m_values[last.series].filled).subspan(std::int64_t{last.step} * m_columns, 1);
    return hashed(hashed(std::bit_cast<std::uint64_t>(line.moments[last.step]), line.name), values);
}

} // namespace strata::data
