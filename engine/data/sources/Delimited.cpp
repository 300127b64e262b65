#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"
#include "data/sources/Columns.h"
#include "data/sources/FileStore.h"
#include "data/sources/Readers.h"

#include <algorithm>
#include <cmath>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

class FeatureStore : public Store {
public:
    FeatureStore(const Table& table, const std::vector<int>& columns, const Progress& progress)
        : m_name(table.name()), m_width(static_cast<int>(columns.size()))
    {
        const char mark = table.decimalMark(columns);
        m_values.reserve(table.rows() * columns.size());
        for (std::size_t row = 0; row < table.rows(); ++row) {
            report(progress, "Reading a table", row, table.rows());
            m_lines.push_back(table.line(row));
            for (const int column : columns)
                m_values.push_back(parseDecimal(table.cell(row, column), mark).value_or(NAN));
        }
    }

    std::span<const float> values(std::uint32_t position) const
    {
        return std::span(m_values).subspan(std::size_t{position} * m_width, m_width);
    }

    std::uint32_t size() const override { return m_lines.size(); }
    Sample read(std::uint32_t position, int /*enoughSide*/) const override
    {
        return {.shape = {m_width}, .values = {values(position).begin(), values(position).end()}};
    }
    std::string name(std::uint32_t position) const override
    {
        return fmt::format("{}, line {}", m_name, m_lines[position]);
    }
    std::uint64_t stamp() const override { return hashed(m_width, m_values); }

private:
    std::string m_name;
    int m_width;
    std::vector<float> m_values;
    std::vector<int> m_lines;
};

/// Where neither the options nor the header name it: after a manifest's path, or at the end of a table.
std::vector<int> guessLabelColumns(const Table& table, std::optional<int> paths, const Request& request)
{
    std::vector<int> spare = spareColumns(table, request, paths ? std::vector{*paths} : std::vector<int>{});
    const auto isNumeric = [&](int column) { return isNumericColumn(table, column); };
    std::int64_t count = request.wantsNumbers() ? elementCount(request.task->output) : 1;
    if (!request.task && paths && std::ranges::all_of(spare, isNumeric))
        count = std::ssize(spare);
    if (spare.size() < (paths ? 1 : 2))
        throw InputError(R"({}: it has no column of labels. Add one, or give the "delimiter".)", table.name());
    if (count > std::ssize(spare) - (paths ? 0 : 1) || !std::ranges::all_of(spare, isNumeric))
        count = 1;
    if (!paths && std::ranges::count_if(spare, isNumeric) == std::ssize(spare) - 1)
        std::ranges::stable_partition(spare, isNumeric);

    const auto first = paths ? spare.begin() : spare.end() - count;
    if (count < std::ssize(spare)) {
        request.remarks.add(Severity::Warning,
                            fmt::format(R"({}: the labels are taken from column {}{}. To choose, give "{}".)",
                                        table.name(), inQuotes(table.columns()[*first]), count > 1 ? " onward" : "",
                                        count > 1 ? "target_columns" : "label_column"));
    }
    return {first, first + count};
}

std::vector<int> labelColumns(const Table& table, std::optional<int> paths, const Request& request)
{
    if (!request.needsLabels)
        return {};
    const std::vector<int> named = namedLabelColumns(table, request);
    return named.empty() ? guessLabelColumns(table, paths, request) : named;
}

/// Adds the file under the first spelling that exists. Windows writes backslashes, and macOS decomposes accents.
void addFile(FileStore& store, std::string_view cell, int line)
{
    const std::string written(trimmed(cell));
    if (store.add(written, line))
        return;
    std::string slashed = written;
    std::ranges::replace(slashed, '\\', '/');
    for (std::string other : {composed(slashed), decomposed(slashed)}) {
        store.removeLast();
        if (store.add(std::move(other), line))
            return;
    }
    store.removeLast();
    store.add(written, line);
}

Part readManifest(const Table& table, int paths, const Request& request)
{
    const Settings& options = request.options;
    const fs::path root =
        options.has("root") ? request.resolve(options.text("root")) : fs::path(table.name()).parent_path();
    auto store = std::make_shared<FileStore>(root, table.name(), options.flag("channels_first"));
    Labels labels = readLabels(table, labelColumns(table, paths, request), 0, table.rows(), request);
    for (std::size_t row = 0; row < table.rows(); ++row) {
        report(request.progress, "Finding files", row, table.rows());
        addFile(*store, table.cell(row, paths), table.line(row));
    }
    return Part::whole("manifest", table.name(), std::move(store), std::move(labels));
}

std::vector<int> featureColumns(const Table& table, const std::vector<int>& labels, const Request& request)
{
    const std::vector<std::string> names = request.options.texts("feature_columns");
    // A table to predict from may hold the features alone.
    const bool isBare = !request.needsLabels && table.columns().size() == names.size() &&
                        (!table.hasHeader() || isWholeNumber(names.front()));
    std::vector<int> columns;
    columns.reserve(names.size());
    for (const std::string& name : names)
        columns.push_back(isBare ? static_cast<int>(columns.size()) : table.require(name, "feature_columns"));
    if (!columns.empty())
        return columns;

    for (const int column :
         spareColumns(table, request, request.needsLabels ? labels : namedLabelColumns(table, request))) {
        if (isNumericColumn(table, column))
            columns.push_back(column);
        else
            request.remarks.leaveOut("Columns that are not numbers",
                                     table.name() + ": " + inQuotes(table.columns()[column]));
    }
    if (columns.empty()) {
        throw InputError(R"({}: it has neither a column of paths to images or volumes, nor columns of numbers. Give )"
                         R"("path_column", or the "delimiter".)",
                         table.name());
    }
    return columns;
}

Part readFeatures(const Table& table, const Request& request)
{
    const std::vector<int> labels = labelColumns(table, std::nullopt, request);
    const std::vector<int> columns = featureColumns(table, labels, request);
    const auto store = std::make_shared<FeatureStore>(table, columns, request.progress);
    Part part = Part::whole("table", table.name(), store, readLabels(table, labels, 0, table.rows(), request));
    for (const int column : columns) {
        const std::string& name = table.columns()[column];
        part.features.push_back(table.find(name) == column ? name : std::to_string(column + 1));
    }
    if (request.task && std::ssize(columns) != elementCount(request.task->input)) {
        throw InputError(
            R"({}: it has {}, but the model's input is {}. They are {}. To choose, give "feature_columns".)",
            table.name(), counted(std::ssize(columns), "feature column"), formatShape(request.task->input),
            someOf(part.features));
    }
    std::erase_if(part.positions, [&](std::uint32_t row) {
        const auto values = store->values(row);
        const auto fault = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
        if (fault == values.end())
            return false;
        const int column = columns[fault - values.begin()];
        request.remarks.leaveOut("Rows with a feature that is blank, NaN or not a number",
                                 fmt::format("{}, column {}: {}", table.place(row), inQuotes(table.columns()[column]),
                                             inQuotes(table.cell(row, column))));
        return true;
    });
    return part;
}

} // namespace

Part readDelimited(const fs::path& file, const Request& request)
{
    const std::shared_ptr<const Table> table = openTable(file, request);
    const std::string& format = request.options.text("format");
    const std::optional<int> paths = format == "table" ? std::nullopt : pathColumn(*table, request);
    if (!paths && format == "manifest")
        throw InputError(R"({}: no column seems to hold paths. Give "path_column".)", table->name());

    Part part = paths ? readManifest(*table, *paths, request) : readFeatures(*table, request);
    part.table = table;
    leaveOutOverflowingRows(part, request);
    return part;
}

} // namespace strata::data
