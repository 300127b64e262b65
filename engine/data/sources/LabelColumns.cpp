#include "data/sources/LabelColumns.h"

#include "core/Error.h"
#include "data/formats/Cells.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"
#include "data/sources/Columns.h"
#include "data/sources/Headings.h"

#include <algorithm>
#include <limits>
#include <set>

namespace strata::data {
namespace {

using Headings = std::vector<std::string_view>;

bool predictsQuantity(const Request& request)
{
    return request.task && request.task->type->traits.predictsQuantities;
}

bool holdsTruths(const Table& table, int column)
{
    const auto isTruthOrGap = [](std::string_view text) { return parseTruth(text) || isMissingNumber(text); };
    return table.share(column, isTruthOrGap) == 1;
}

bool holdsQuantities(const Table& table, int column)
{
    return kindOfColumn(table, column) == ColumnKind::Numbers && !holdsTruths(table, column);
}

bool holdsClassNumbers(const Table& table, int column)
{
    constexpr std::size_t few = 20;
    const std::vector<std::string_view> cells = table.someCells(column);
    return std::ranges::all_of(cells, isWholeNumber) &&
           std::set(cells.begin(), cells.end()).size() <= std::min(few, cells.size() / 2);
}

/// Under mse, words are the label only if the outputs can stand for them. The species of a fish predicts its weight.
bool isFeatureOfQuantity(const Table& table, int column, const Request& request)
{
    if (!predictsQuantity(request) || holdsQuantities(table, column))
        return false;
    const std::vector<std::string_view> cells = table.someCells(column);
    const std::int64_t room = std::max<std::int64_t>(elementCount(request.task->output), 2);
    return std::ssize(std::set(cells.begin(), cells.end())) > room;
}

/// The likeliest first.
Headings labelHeadings(Beside beside, const Request& request)
{
    const bool isFormat1 = request.data.hasFormat1Conventions;
    if (beside == Beside::Features && !isFormat1) {
        return {"label",   "labels",   "target",  "class",   "classname",  "y",           "outcome", "diagnosis",
                "species", "category", "classid", "labelid", "categoryid", "groundtruth", "gt"};
    }
    Headings headings{"label", "labels", "class", "classname", "category", "target", "species", "diagnosis", "y"};
    if (!isFormat1)
        headings.insert(headings.end(), {"classid", "labelid", "categoryid", "speciesid"});
    headings.insert(request.wantsTexts() ? headings.begin() : headings.end(),
                    {"text", "transcription", "transcript", "groundtruth", "gt", "words"});
    return headings;
}

std::vector<int> columnsWithLabelHeading(const Table& table, Beside beside, const std::vector<int>& taken,
                                         const Request& request)
{
    const bool isFormat1 = request.data.hasFormat1Conventions;
    for (const std::string_view heading : labelHeadings(beside, request)) {
        const std::optional<int> column = table.find(heading);
        if (!column)
            continue;
        const bool isCoordinate = heading == "y" && table.find("x") && table.columns().size() > 2;
        if (isFormat1)
            return isCoordinate ? std::vector<int>{} : std::vector{*column};
        const bool isFeature = beside == Beside::Features && heading != "label" && heading != "target" &&
                               heading != "y" && isFeatureOfQuantity(table, *column, request);
        if (!isCoordinate && !isFeature && std::ranges::find(taken, *column) == taken.end())
            return {*column};
    }
    return {};
}

std::vector<int> labelColumnsAsInTraining(const Table& table, const Request& request)
{
    if (const std::optional<int> column = columnAsInTraining(table, "label_column", request))
        return {*column};
    std::vector<int> columns;
    for (const std::string& name : request.precedent->texts("target_columns")) {
        const std::optional<int> column = table.hasHeader() ? table.findByName(name) : table.find(name);
        if (!column)
            return {};
        columns.push_back(*column);
    }
    return columns;
}

/// Where the ids are all that a manifest has beside its paths, one that rows share is their class.
std::vector<int> sharedIdColumns(const Table& table, const std::vector<int>& taken)
{
    std::vector<int> columns = idColumns(table, taken);
    std::erase_if(columns, [&](int column) {
        const std::vector<std::string_view> cells = table.someCells(column);
        return groupRankOf(table.columns()[column]) || std::set(cells.begin(), cells.end()).size() * 2 > cells.size();
    });
    return columns;
}

/// Where no model says what is to be predicted: a quantity that people usually want to, or else the last column,
/// if words stand at neither end.
std::optional<int> likelyQuantity(const Table& table, const std::vector<int>& spare)
{
    constexpr std::array<std::string_view, 10> headings{"price",   "saleprice", "sellingprice", "cost",  "salary",
                                                        "charges", "revenue",   "sales",        "yield", "rent"};
    const auto isQuantity = [&](int column) { return holdsQuantities(table, column); };
    const std::optional<int> named = table.findAny(headings);
    if (named && std::ranges::count(spare, *named) > 0 && isQuantity(*named) && isQuantity(spare.back()))
        return named;
    return isQuantity(spare.front()) && isQuantity(spare.back()) ? std::optional(spare.back()) : std::nullopt;
}

/// A table's only column of words is its label, unless the loss or the last column speaks against that.
void moveLabelToEnd(const Table& table, std::vector<int>& spare, const Request& request)
{
    const auto isQuantity = [&](int column) { return holdsQuantities(table, column); };
    if (const std::optional<int> quantity = request.guessesTask ? likelyQuantity(table, spare) : std::nullopt) {
        std::ranges::stable_partition(spare, [&](int column) { return column != quantity; });
    } else if (predictsQuantity(request)) {
        if (isQuantity(spare.back()) || isFeatureOfQuantity(table, spare.back(), request))
            std::ranges::stable_partition(spare, std::not_fn(isQuantity));
    } else if (std::ranges::count_if(spare, isQuantity) == std::ssize(spare) - 1) {
        if (!isQuantity(spare.front()) || !holdsClassNumbers(table, spare.back()))
            std::ranges::stable_partition(spare, isQuantity);
    }
}

std::vector<int> possibleLabelColumns(const Table& table, Beside beside, const std::vector<int>& taken,
                                      const Request& request)
{
    std::vector<int> spare = spareColumns(table, request, taken);
    if (request.data.hasFormat1Conventions)
        return spare;
    if (beside == Beside::Samples)
        return spare.empty() ? sharedIdColumns(table, taken) : spare;
    std::erase_if(spare, [&](int column) { return kindOfColumn(table, column) == ColumnKind::Text; });
    return spare;
}

std::vector<int> guessLabelColumns(const Table& table, Beside beside, const std::vector<int>& taken,
                                   const Request& request)
{
    const bool isFormat1 = request.data.hasFormat1Conventions;
    const bool isManifest = beside == Beside::Samples;
    std::vector<int> spare = possibleLabelColumns(table, beside, taken, request);
    const std::int64_t most = std::ssize(spare) - (taken.empty() ? 1 : 0);
    if (most < 1) {
        throw InputError(R"({}: it has no column of labels. Add one, or give the "label_column" or the "delimiter".)",
                         table.name());
    }

    const auto isNumeric = [&](int column) {
        return isFormat1 ? isNumericColumn(table, column) : kindOfColumn(table, column) == ColumnKind::Numbers;
    };
    const std::int64_t numeric = std::ranges::count_if(spare, isNumeric);
    std::int64_t count = request.wantsNumbers() ? elementCount(request.task->output) : 1;
    if (!request.task && isManifest)
        count = std::ssize(spare);
    const bool mayHaveCategories = !isManifest && !isFormat1 && predictsQuantity(request) && numeric > count &&
                                   (isNumeric(spare.back()) || isFeatureOfQuantity(table, spare.back(), request));
    if (count > most || (numeric < std::ssize(spare) && !mayHaveCategories))
        count = 1;
    if (!isManifest && isFormat1 && numeric == std::ssize(spare) - 1)
        std::ranges::stable_partition(spare, isNumeric);
    else if (!isManifest && !isFormat1 && (count == 1 || mayHaveCategories))
        moveLabelToEnd(table, spare, request);

    const auto first = isManifest ? spare.begin() : spare.end() - count;
    if (count < std::ssize(spare)) {
        request.remarks.add(Severity::Warning,
                            fmt::format(R"({}: the labels are taken from column {}{}. To choose, give "{}".)",
                                        table.name(), inQuotes(table.columns()[*first]), count > 1 ? " onward" : "",
                                        count > 1 ? "target_columns" : "label_column"));
    }
    return {first, first + count};
}

/// One column's cell as the text of a label. "nan" stands for a gap, which a blank need not be: see LabelSets.h.
std::string classText(std::string_view cell, bool isAmongValues, const Request& request)
{
    const std::string_view word = trimmed(cell);
    const bool isGap = isAmongValues ? isMissingNumber(word) : isMissingValue(word);
    if (isGap && !word.empty() && std::ranges::find(request.data.classes, word) == request.data.classes.end())
        return "nan";
    // numpy.savetxt() writes 1 as 1.000000000000000000e+00.
    const std::optional<double> number = word.find("e+") != std::string_view::npos ? parseDecimal(word) : std::nullopt;
    return number ? fmt::format("{}", *number) : wordOf(cell);
}

/// Whether the cells of a single column are numbers to predict, rather than names.
bool isColumnOfTargets(const Table& table, int column, const Request& request)
{
    if (request.data.hasFormat1Conventions)
        return request.wantsNumbers() && isNumericColumn(table, column);
    const bool isOneNumber = request.wantsNumbers() && elementCount(request.task->output) == 1;
    return isOneNumber && (holdsQuantities(table, column) || isNumericColumn(table, column));
}

} // namespace

std::vector<int> namedLabelColumns(const Table& table, Beside beside, const std::vector<int>& taken,
                                   const Request& request)
{
    std::vector<int> columns;
    for (const std::string& name : request.options.texts("target_columns"))
        columns.push_back(table.require(name, "target_columns"));
    if (columns.empty() && request.options.has("label_column"))
        return {table.require(request.options.text("label_column"), "label_column")};
    if (columns.empty() && request.precedent)
        columns = labelColumnsAsInTraining(table, request);
    const auto isTaken = [&](int column) { return std::ranges::find(taken, column) != taken.end(); };
    const bool isGiven = request.options.has("target_columns");
    return columns.empty() || (!isGiven && isTaken(columns.front()))
               ? columnsWithLabelHeading(table, beside, taken, request)
               : columns;
}

std::vector<int> labelColumns(const Table& table, Beside beside, const std::vector<int>& taken, const Request& request)
{
    const std::vector<int> named = namedLabelColumns(table, beside, taken, request);
    return named.empty() ? guessLabelColumns(table, beside, taken, request) : named;
}

Labels readLabels(const Table& table, const std::vector<int>& columns, std::size_t firstRow, std::size_t count,
                  const Request& request)
{
    Labels labels{.targetCount = columns.size() > 1 ? std::ssize(columns) : 0};
    if (columns.empty())
        return labels;
    const bool isNumeric = labels.targetCount > 0 || isColumnOfTargets(table, columns[0], request);
    const bool isAsWritten = request.wantsTexts() || request.data.hasFormat1Conventions;
    const bool isAmongValues = kindOfColumn(table, columns[0]) == ColumnKind::Numbers;
    const char mark = isNumeric ? table.decimalMark(columns) : '.';
    for (std::size_t row = firstRow; row < firstRow + count; ++row) {
        report(request.progress, "Reading labels", row - firstRow, count);
        for (const int column : columns) {
            const std::string_view cell = table.cell(row, column);
            const std::optional<double> number = isNumeric ? table.number(cell, mark) : std::nullopt;
            if (labels.targetCount > 0)
                labels.targets.push_back(number.value_or(std::numeric_limits<double>::quiet_NaN()));
            else if (isNumeric)
                labels.add(number ? fmt::format("{}", *number) : "");
            else
                labels.add(isAsWritten ? std::string(cell) : classText(cell, isAmongValues, request));
        }
    }
    return labels;
}

void noteLabelColumns(Part& part, const Table& table, const std::vector<int>& columns, const Request& request)
{
    if (columns.empty() || request.options.has("label_column") || request.options.has("target_columns"))
        return;
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, names.begin(), [&](int column) { return table.nameOf(column); });
    if (names.size() == 1)
        part.resolvedOptions["label_column"] = names.front();
    else
        part.resolvedOptions["target_columns"] = names;
}

} // namespace strata::data
