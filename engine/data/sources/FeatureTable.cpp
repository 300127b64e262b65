#include "data/sources/FeatureTable.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Cells.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"
#include "data/sources/Columns.h"
#include "data/sources/LabelColumns.h"
#include "data/sources/TableStore.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace strata::data {
namespace {

/// Without an encoding, and with no training rows to learn one from, only whole rows of numbers can be read.
bool readsOnlyNumbers(const Request& request)
{
    return request.data.hasFormat1Conventions || (request.precedent && request.features.empty());
}

/// Those that the options, the training data or the stored encoding name. Empty if none does.
std::vector<std::string> featureNames(const Request& request)
{
    std::vector<std::string> names = request.options.texts("feature_columns");
    if (names.empty() && request.precedent)
        names = request.precedent->texts("feature_columns");
    if (names.empty())
        std::ranges::transform(request.features, std::back_inserter(names), &Feature::column);
    return names;
}

std::vector<int> namedFeatureColumns(const Table& table, const Request& request)
{
    const std::vector<std::string> names = featureNames(request);
    const bool areHeadings = request.precedent && request.precedent->text("header") == "yes";
    const bool areNumbers = !names.empty() && !areHeadings && std::ranges::all_of(names, isWholeNumber);
    std::vector<int> columns(names.size());
    // A table to predict from may hold the features alone.
    if (request.predicts && table.columns().size() == names.size() && (!table.hasHeader() || areNumbers)) {
        std::iota(columns.begin(), columns.end(), 0);
        return columns;
    }
    for (std::size_t at = 0; at < names.size(); ++at) {
        // The heading "400" is not the 400th column.
        if (areHeadings && !request.options.has("feature_columns") && !table.findByName(names[at]))
            throw InputError("{}: it has no column {}, as the training data has.", table.name(), inQuotes(names[at]));
        columns[at] = requireInput(table, names[at], "feature_columns", request);
    }
    return columns;
}

bool isListedIn(const char* option, const Table& table, int column, const Request& request)
{
    return std::ranges::any_of(request.options.texts(option),
                               [&](const std::string& name) { return table.require(name, option) == column; });
}

ColumnKind kindInForce(const Table& table, int column, const Request& request)
{
    if (isListedIn("number_columns", table, column, request))
        return ColumnKind::Numbers;
    return isListedIn("category_columns", table, column, request) ? ColumnKind::Categories
                                                                  : kindOfColumn(table, column);
}

/// The spare columns of numbers and categories, or just those of numbers if the model has room for just those.
std::vector<int> chooseFeatureColumns(const Table& table, const std::vector<int>& labels, const Request& request)
{
    const std::vector<int> spare = spareColumns(table, request, labels);
    std::vector<int> usable;
    std::vector<int> numbers;
    for (const int column : spare) {
        report(request.progress, "Reading a table", column, std::ssize(table.columns()));
        const ColumnKind kind = kindInForce(table, column, request);
        if (kind == ColumnKind::Numbers)
            numbers.push_back(column);
        if (kind != ColumnKind::Text)
            usable.push_back(column);
    }
    const std::int64_t room = request.task ? elementCount(request.task->input) : 0;
    if (readsOnlyNumbers(request) || (request.task && room == std::ssize(numbers)))
        usable = numbers;
    if (request.data.hasFormat1Conventions || room < std::ssize(numbers)) {
        // Truths and sums of money may not have been counted.
        std::erase_if(numbers, [&](int column) { return !isNumericColumn(table, column); });
        if (request.data.hasFormat1Conventions || (request.task && room == std::ssize(numbers)))
            usable = numbers;
    }
    if (usable.empty()) {
        throw InputError(R"({}: it has neither a column of paths to images or volumes, nor columns of numbers or )"
                         R"(categories. Give "path_column", "root" or the "delimiter".)",
                         table.name());
    }
    for (const int column : request.predicts ? std::vector<int>{} : spare) {
        if (std::ranges::binary_search(usable, column))
            continue;
        request.remarks.leaveOut(kindOfColumn(table, column) == ColumnKind::Text
                                     ? "Columns of free text, names or dates"
                                     : "The model's input has room for just the columns of numbers, so the others",
                                 table.name() + ": " + inQuotes(table.columns()[column]));
    }
    return usable;
}

std::vector<Feature> featuresOf(const Table& table, const std::vector<int>& columns, const Request& request)
{
    if (!request.features.empty()) {
        if (request.features.size() != columns.size()) {
            throw InputError(R"({}: "feature_columns" names {}, but data.features or the training data has {}.)",
                             table.name(), counted(std::ssize(columns), "column"), request.features.size());
        }
        return request.features;
    }
    const bool hasRoomForMore = !request.task || elementCount(request.task->input) != std::ssize(columns);
    std::vector<Feature> features(columns.size());
    for (std::size_t at = 0; at < columns.size(); ++at) {
        report(request.progress, "Reading a table", at, std::ssize(columns));
        features[at].column = table.nameOf(columns[at]);
        const bool seemsWords = kindOfColumn(table, columns[at]) != ColumnKind::Numbers &&
                                (hasRoomForMore || !isNumericColumn(table, columns[at]));
        const bool isCategory = isListedIn("category_columns", table, columns[at], request) ||
                                (seemsWords && !isListedIn("number_columns", table, columns[at], request));
        if (!readsOnlyNumbers(request) && isCategory)
            features[at].categories.emplace();
    }
    return features;
}

/// Sees to the cells among numbers that are none.
class Gaps {
public:
    Gaps(const Table& table, const std::vector<int>& columns, const TableStore& store, const Part& part,
         const Request& request)
        : m_table(table), m_columns(columns), m_store(store), m_request(request)
    {
        for (std::size_t at = 0; at < columns.size(); ++at) {
            if (!part.features[at].categories)
                m_numeric.push_back(at);
        }
    }

    void leaveOutRows(std::vector<std::uint32_t>& rows) const
    {
        std::erase_if(rows, [&](std::uint32_t row) {
            const auto gap = std::ranges::find_if(m_numeric, [&](std::size_t at) { return isGap(row, at); });
            if (gap != m_numeric.end())
                m_request.remarks.leaveOut("Rows with a feature that is blank, NaN or not a number", place(row, *gap));
            return gap != m_numeric.end();
        });
    }

    /// A word is a gap too, unless it is in a row of units under the header. Garbled numbers in most rows are refused.
    void weighWords(std::vector<std::uint32_t>& rows) const
    {
        if (m_table.hasHeader() && rows.size() > 1 && isRowOfUnits(rows.front())) {
            m_request.remarks.add(Severity::Warning,
                                  m_table.place(rows.front()) + " is passed over as a row of units.");
            rows.erase(rows.begin());
        }
        std::vector<std::size_t> misread(m_columns.size());
        for (const std::uint32_t row : rows) {
            report(m_request.progress, "Reading a table", row, m_table.rows());
            for (const std::size_t at : m_numeric) {
                if (!isWord(row, at))
                    continue;
                const bool hasDigits =
                    m_table.cell(row, m_columns[at]).find_first_of("0123456789") != std::string_view::npos;
                if (hasDigits && ++misread[at] * 2 > rows.size()) {
                    throw InputError(R"({} is not a number, and nor is most of that column. If the file is misread, )"
                                     R"(give its "decimal" or "delimiter".)",
                                     place(row, at));
                }
                m_request.remarks.list(Severity::Warning, "Cells that are not numbers count as gaps", place(row, at));
            }
        }
    }

private:
    bool isGap(std::uint32_t row, std::size_t at) const { return !std::isfinite(m_store.number(row, at)); }
    bool isWord(std::uint32_t row, std::size_t at) const
    {
        return isGap(row, at) && !isMissingNumber(m_table.cell(row, m_columns[at]));
    }

    bool isRowOfUnits(std::uint32_t row) const
    {
        return std::ranges::all_of(m_numeric, [&](std::size_t at) { return isGap(row, at); }) &&
               std::ranges::any_of(m_numeric, [&](std::size_t at) { return isWord(row, at); });
    }

    std::string place(std::uint32_t row, std::size_t at) const
    {
        return fmt::format("{}, column {}: {}", m_table.place(row), inQuotes(m_table.columns()[m_columns[at]]),
                           inQuotes(m_table.cell(row, m_columns[at])));
    }

    const Table& m_table;
    const std::vector<int>& m_columns;
    const TableStore& m_store;
    const Request& m_request;
    std::vector<std::size_t> m_numeric;
};

/// A misspelt category gets an answer as plausible as any, so each is named once.
void noteUnknownCategories(const Table& table, const TableStore& store, const Part& part, Remarks& remarks)
{
    for (std::size_t at = 0; at < part.features.size(); ++at) {
        const Feature& feature = part.features[at];
        if (!feature.categories)
            continue;
        std::set<std::string_view> known(feature.categories->begin(), feature.categories->end());
        for (const std::uint32_t row : part.positions) {
            if (const std::string* word = store.word(row, at); word && known.insert(*word).second)
                remarks.list(
                    Severity::Warning, "Categories that the model does not know count as “other”",
                    fmt::format("{}, column {}: {}", table.place(row), inQuotes(feature.column), inQuotes(*word)));
        }
    }
}

/// `features` are those that are named, if any.
std::vector<int> labelsOf(const Table& table, const std::vector<int>& features, const Request& request)
{
    if (!request.needsLabels) {
        Request unnamed = request; // An index has the columns that the options name.
        unnamed.options = Settings(sourceSchema());
        return namedLabelColumns(table, Beside::Features, features, unnamed);
    }
    if (request.data.hasFormat1Conventions)
        return labelColumns(table, Beside::Features, {}, request);
    std::vector<int> labels = labelColumns(table, Beside::Features, features, request);
    if (const auto both = std::ranges::find_first_of(labels, features); both != labels.end()) {
        throw InputError(R"({}: the column {} is the label, so it cannot be among the "feature_columns".)",
                         table.name(), inQuotes(table.columns()[*both]));
    }
    return labels;
}

std::vector<int> numericColumns(const std::vector<int>& columns, const std::vector<Feature>& features)
{
    std::vector<int> numeric;
    for (std::size_t at = 0; at < columns.size(); ++at) {
        if (!features[at].categories)
            numeric.push_back(columns[at]);
    }
    return numeric;
}

/// A few new rows may not show what "1,250" means in a file of this kind.
void noteDecimalMark(Part& part, const Table& table, const std::vector<int>& numeric, char mark)
{
    const auto hasMark = [](std::string_view cell) { return cell.find_first_of(".,") != std::string_view::npos; };
    const auto showsMark = [&](int column) { return table.share(column, hasMark) > 0; };
    if ((mark == ',' || table.delimiter() == ';') && std::ranges::any_of(numeric, showsMark))
        part.resolvedOptions["decimal"] = std::string(mark == ',' ? "comma" : "point");
}

} // namespace

Part readFeatureTable(const Table& table, const Request& request)
{
    std::vector<int> columns = namedFeatureColumns(table, request);
    std::vector<int> labels = labelsOf(table, columns, request);
    if (columns.empty())
        columns = chooseFeatureColumns(table, labels, request);
    const std::vector<Feature> features = featuresOf(table, columns, request);
    const std::vector<int> numeric = numericColumns(columns, features);
    const char mark = table.decimalMark(numeric);
    const auto store = std::make_shared<TableStore>(table, columns, features, mark, request.progress);

    Part part = Part::whole("table", table.name(), store,
                            request.needsLabels ? readLabels(table, labels, 0, table.rows(), request) : Labels{});
    part.features = features;
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), [&](int column) { return table.nameOf(column); });
    if (readsOnlyNumbers(request) && request.task && std::ssize(columns) != elementCount(request.task->input)) {
        throw InputError(
            R"({}: it has {}, but the model's input is {}. They are {}. To choose, give "feature_columns".)",
            table.name(), counted(std::ssize(columns), "feature column"), formatShape(request.task->input),
            someOf(names));
    }
    part.resolvedOptions["feature_columns"] = std::move(names);
    if (request.needsLabels)
        noteLabelColumns(part, table, labels, request);
    noteDecimalMark(part, table, numeric, mark);
    if (request.predicts) {
        labels.insert(labels.end(), columns.begin(), columns.end());
        part.idColumns = idColumns(table, labels);
    }

    const Gaps gaps(table, columns, *store, part, request);
    if (readsOnlyNumbers(request))
        gaps.leaveOutRows(part.positions);
    else
        gaps.weighWords(part.positions);
    if (request.predicts)
        noteUnknownCategories(table, *store, part, request.remarks);
    return part;
}

} // namespace strata::data
