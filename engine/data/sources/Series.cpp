#include "data/sources/Series.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Numbers.h"
#include "data/formats/Unicode.h"
#include "data/sources/Columns.h"
#include "data/sources/LabelColumns.h"
#include "data/sources/SeriesStore.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace strata::data {
namespace {

/// With more uneven pauses than this allows, as between working days, each row is simply the next step.
constexpr double leastEvenShare = 0.85;
constexpr std::int64_t maxSeriesTargets = std::int64_t{1} << 28;

/// What is given, or else what the training data was read with.
Settings seriesOptions(const Request& request)
{
    Settings options = request.options;
    for (const char* key : {"time_column", "series_column", "window", "horizon", "time_step", "feature_columns"}) {
        if (request.precedent && !options.has(key))
            options.set(key, request.precedent->value(key));
    }
    if (request.precedent && !options.has("target_columns"))
        options.set("target_columns", request.precedent->value("target_columns"));
    return options;
}

bool mayHoldTimes(const Table& table, int column)
{
    constexpr std::array<std::string_view, 18> headings{
        "time",  "t",    "timestamp", "date",   "datetime", "ds",      "step",   "day",   "week",
        "month", "year", "hour",      "period", "timestep", "seconds", "minute", "times", "time(s)"};
    return kindOfColumn(table, column) != ColumnKind::Numbers || table.findAny(headings) == column;
}

Times requireTimes(const Table& table, int column, const Request& request)
{
    const bool isGiven = request.options.has("time_format");
    std::optional<Times> times;
    if (isGiven || (request.precedent && request.precedent->has("time_format")))
        times = readTimes(table, column, (isGiven ? request.options : *request.precedent).text("time_format"));
    if (!times && !isGiven)
        times = readTimes(table, column, {});
    if (!times) {
        throw InputError(
            R"({}: the column {} cannot be read as times. It starts with {}. Give its "time_format", such )"
            R"(as "%d/%m/%Y %H:%M".)",
            table.name(), inQuotes(table.columns()[column]), inQuotes(table.rows() > 0 ? table.cell(0, column) : ""));
    }
    return std::move(*times);
}

std::vector<int> spareNumbers(const Table& table, const Request& request, const std::vector<int>& taken)
{
    std::vector<int> columns = spareColumns(table, request, taken);
    std::erase_if(columns, [&](int column) { return kindOfColumn(table, column) != ColumnKind::Numbers; });
    return columns;
}

Seasonality seasonalityIn(const Table& table, const std::vector<Timeline>& timelines, int column)
{
    const Timeline& longest =
        *std::ranges::max_element(timelines, {}, [](const auto& line) { return line.rows.size(); });
    const char mark = table.decimalMark(std::array{column});
    std::vector<double> values(longest.rows.size());
    std::ranges::transform(longest.rows, values.begin(), [&](int row) {
        return row == Timeline::missing ? NAN : table.number(table.cell(row, column), mark).value_or(NAN);
    });
    return seasonalityOf(std::move(values));
}

/// Whether it is a flag or a code, such as a holiday's or a weekday's, rather than a measurement.
bool holdsFewValues(const Table& table, int column)
{
    constexpr std::size_t few = 12;
    const std::vector<std::string_view> cells = table.someCells(column);
    return std::set(cells.begin(), cells.end()).size() <= few;
}

/// One with a target's heading, or else the last measurement.
int likelyTarget(const Table& table, const std::vector<int>& numbers)
{
    constexpr std::array<std::string_view, 7> headings{"target", "y", "label", "value", "sales", "demand", "close"};
    if (const std::optional<int> named = table.findAny(headings); named && std::ranges::count(numbers, *named) > 0)
        return *named;
    const auto last =
        std::find_if(numbers.rbegin(), numbers.rend(), [&](int column) { return !holdsFewValues(table, column); });
    return last == numbers.rend() ? numbers.back() : *last;
}

double stepOf(const Times& times)
{
    const Cadence cadence = cadenceOf(times.values);
    return cadence.evenShare >= leastEvenShare ? cadence.step : 0;
}

/// Reads one table, and notes all that it had to find out.
class SeriesReader {
public:
    SeriesReader(const Table& table, const Request& request)
        : m_table(table), m_request(request), m_options(seriesOptions(request))
    {
    }

    Part read()
    {
        const int timeColumn = findTimeColumn();
        const Times times = requireTimes(m_table, timeColumn, m_request);
        const std::optional<int> seriesColumn = m_options.has("series_column")
                                                    ? requireColumn(m_options.text("series_column"), "series_column")
                                                    : findSeriesColumn(m_table, times, timeColumn);
        std::vector<int> naming{timeColumn};
        if (seriesColumn)
            naming.insert(naming.begin(), *seriesColumn);
        chooseColumns(naming);
        const double step = m_options.has("time_step") ? m_options.number("time_step") : stepOf(times);
        constexpr int longPause = 1000;
        const SeriesStore::Cut cut = chooseCut([&] {
            Remarks untold;
            return timelinesOf(m_table, times, seriesColumn, step, longPause, untold);
        });

        const auto store = std::make_shared<SeriesStore>(
            m_table, timelinesOf(m_table, times, seriesColumn, step, cut.window + cut.horizon, m_request.remarks),
            timeColumn, m_columns, cut, m_request.progress);
        Part part = windowsOf(store, cut);
        part.idColumns = naming;
        part.resolvedOptions = {{"time_column", m_table.nameOf(timeColumn)},
                                {"time_format", times.format},
                                {"time_step", step},
                                {"window", std::int64_t{cut.window}},
                                {"horizon", std::int64_t{cut.horizon}},
                                {"target_columns", namesOf(std::span(m_columns).first(m_targets))},
                                {"feature_columns", namesOf(m_columns)}};
        if (seriesColumn)
            part.resolvedOptions["series_column"] = m_table.nameOf(*seriesColumn);
        return part;
    }

private:
    int requireColumn(std::string_view name, std::string_view key) const
    {
        return requireInput(m_table, name, key, m_request);
    }

    int findTimeColumn() const
    {
        if (m_options.has("time_column"))
            return requireColumn(m_options.text("time_column"), "time_column");
        for (int column = 0; column < std::ssize(m_table.columns()); ++column) {
            if (mayHoldTimes(m_table, column) && readTimes(m_table, column, {}))
                return column;
        }
        throw InputError(R"({}: no column seems to hold times. Give the "time_column".)", m_table.name());
    }

    std::vector<std::string> namesOf(std::span<const int> columns) const
    {
        std::vector<std::string> names(columns.size());
        std::ranges::transform(columns, names.begin(), [&](int column) { return m_table.nameOf(column); });
        return names;
    }

    /// The targets come first, and their own past is always read.
    void chooseColumns(const std::vector<int>& naming)
    {
        const std::vector<int> numbers = spareNumbers(m_table, m_request, naming);
        for (const std::string& name : m_options.texts("target_columns"))
            m_columns.push_back(requireColumn(name, "target_columns"));
        if (m_columns.empty() && numbers.empty())
            throw InputError("{}: it has no column of numbers to forecast.", m_table.name());
        if (m_columns.empty())
            m_columns = {likelyTarget(m_table, numbers)};
        m_targets = static_cast<int>(m_columns.size());

        std::vector<int> others = m_options.has("feature_columns") ? std::vector<int>() : numbers;
        for (const std::string& name : m_options.texts("feature_columns"))
            others.push_back(requireColumn(name, "feature_columns"));
        std::ranges::copy_if(others, std::back_inserter(m_columns),
                             [&](int column) { return std::ranges::count(m_columns, column) == 0; });
        for (const int column : m_columns) {
            if (kindOfColumn(m_table, column) != ColumnKind::Numbers)
                throw InputError("{}: the column {} holds words, but a series has only numbers.", m_table.name(),
                                 inQuotes(m_table.columns()[column]));
        }
        for (const int column :
             m_options.has("feature_columns") ? std::vector<int>() : spareColumns(m_table, m_request, naming)) {
            if (std::ranges::count(m_columns, column) == 0)
                m_request.remarks.leaveOut("A series has only numbers, so its columns of words",
                                           m_table.name() + ": " + inQuotes(m_table.columns()[column]));
        }
    }

    /// As it is given, or as the model has it, or else a few seasons of the past and one ahead.
    SeriesStore::Cut chooseCut(const std::function<std::vector<Timeline>()>& timelines) const
    {
        SeriesStore::Cut cut{.targets = m_targets};
        if (const std::optional<Task>& task = m_request.task) {
            cut.window = task->input.front();
            cut.horizon = std::max(static_cast<int>(elementCount(task->output)) / m_targets, 1);
        } else if (const std::vector<Timeline> lines = timelines(); !lines.empty()) {
            const int period = seasonalityIn(m_table, lines, m_columns.front()).period;
            const auto steps = static_cast<int>(m_table.rows() / lines.size());
            cut.window =
                std::clamp(std::max({48, std::min(4 * period, 200), period * 3 / 2}), 1, std::max(steps / 6, 1));
            const int season = period > 100 ? period / 4 : period;
            cut.horizon = std::clamp(period > 0 ? season : 12, 1, std::max(cut.window / 2, 1));
        }
        cut.window = m_options.has("window") ? static_cast<int>(m_options.integer("window")) : cut.window;
        cut.horizon = m_options.has("horizon") ? static_cast<int>(m_options.integer("horizon")) : cut.horizon;
        requireFit(cut);
        return cut;
    }

    void requireFit(const SeriesStore::Cut& cut) const
    {
        const Shape input{cut.window, static_cast<int>(m_columns.size())};
        if (m_request.task && m_request.task->input != input) {
            throw InputError(
                R"({}: its windows need a model whose input is [{}, {}], but this one's is {}. Its columns )"
                R"(are {}. Change model.input, the "window" or the "feature_columns".)",
                m_table.name(), input[0], input[1], formatShape(m_request.task->input), someOf(namesOf(m_columns)));
        }
        if (m_request.needsLabels && m_request.task && !m_request.task->type->traits.predictsQuantities)
            throw InputError("{}: a time series is forecast under the mse loss.", m_table.name());
        if (static_cast<std::int64_t>(m_table.rows()) * cut.horizon * cut.targets > maxSeriesTargets) {
            throw InputError(R"({}: its windows would have more than {} targets in all. Shorten the "horizon".)",
                             m_table.name(), formatCount(maxSeriesTargets));
        }
    }

    Part windowsOf(const std::shared_ptr<SeriesStore>& store, const SeriesStore::Cut& cut) const
    {
        Labels labels{.targetCount = cut.horizon * cut.targets > 1 ? cut.horizon * cut.targets : 0};
        std::vector<std::uint32_t> positions;
        for (std::uint32_t position = 0; position < store->size(); ++position) {
            const std::vector<float> future = m_request.needsLabels ? store->futureOf(position) : std::vector<float>();
            if (labels.targetCount > 0)
                labels.targets.insert(labels.targets.end(), future.begin(), future.end());
            else if (m_request.needsLabels)
                labels.add(allFinite(future) ? fmt::format("{}", future.front()) : "");
            if (store->hasWindow(position) && allFinite(future))
                positions.push_back(position);
        }
        if (positions.empty()) {
            throw InputError(
                "{}: no series in it has a window of {}{}. It has {}.", m_table.name(), counted(cut.window, "step"),
                m_request.needsLabels ? fmt::format(" that {} more follow without a gap", cut.horizon) : "",
                counted(store->size(), "row"));
        }
        Part part = Part::whole("series", m_table.name(), store, std::move(labels));
        std::ranges::sort(positions, {}, [&](std::uint32_t position) { return store->placeOf(position); });
        part.positions = std::move(positions);
        return part;
    }

    const Table& m_table;
    const Request& m_request;
    Settings m_options;
    std::vector<int> m_columns;
    int m_targets = 0;
};

} // namespace

std::optional<int> timeColumnOfSeries(const Table& table, const Request& request)
{
    constexpr std::size_t fewestRows = 30;
    // Working days are four even steps and a weekend.
    constexpr double leastShare = 0.7;
    constexpr double leastMemory = 0.3;
    for (int column = 0; column < std::ssize(table.columns()) && table.rows() >= fewestRows; ++column) {
        const std::optional<Times> times = mayHoldTimes(table, column) ? readTimes(table, column, {}) : std::nullopt;
        if (!times || cadenceOf(times->values).evenShare < leastShare)
            continue;
        const std::optional<int> series = findSeriesColumn(table, *times, column);
        const std::vector<int> taken{column, series.value_or(column)};
        const std::vector<int> numbers = spareNumbers(table, request, taken);
        const std::vector<int> labels = namedLabelColumns(table, Beside::Features, taken, request);
        if (numbers.empty() || (!labels.empty() && (holdsFewValues(table, labels.front()) ||
                                                    std::ranges::count(numbers, labels.front()) == 0)))
            continue;
        try {
            Remarks untold;
            const std::vector<Timeline> lines = timelinesOf(table, *times, series, 0, 0, untold);
            const int target = labels.empty() ? likelyTarget(table, numbers) : labels.front();
            if (spareColumns(table, request, taken).size() == 1 ||
                seasonalityIn(table, lines, target).memory > leastMemory)
                return column;
        } catch (const InputError&) {
            continue; // Its times come again and again, so they only date the rows.
        }
    }
    return std::nullopt;
}

Part readSeries(const Table& table, const Request& request)
{
    return SeriesReader(table, request).read();
}

} // namespace strata::data
