#include "data/sources/Columns.h"

#include "core/Error.h"
#include "data/formats/Cells.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"
#include "data/sources/Headings.h"

#include <algorithm>
#include <array>
#include <unordered_set>

namespace strata::data {
namespace {

/// A column "patient" that says yes or no tells patients from controls.
bool isYesOrNo(std::string_view text)
{
    const std::string word = lowerAscii(text);
    return word == "yes" || word == "no" || parseTruth(text);
}

std::optional<int> groupRank(const Table& table, int column)
{
    const std::optional<int> rank = groupRankOf(table.columns()[column]);
    return rank && table.share(column, isYesOrNo).value_or(1) < 1 ? rank : std::nullopt;
}

std::size_t countDistinct(const std::vector<std::string_view>& cells)
{
    return std::unordered_set(cells.begin(), cells.end()).size();
}

bool isCellNumber(std::string_view text)
{
    return parseCell(text).has_value();
}

/// Whether it goes 0, 1, 2 or 1, 2, 3 from the top.
bool countsRows(const Table& table, int column)
{
    const std::vector<std::string_view> cells = table.someCells(column);
    std::size_t next = !cells.empty() && cells.front() == "0" ? 0 : 1;
    return cells.size() > 2 &&
           std::ranges::all_of(cells, [&](std::string_view cell) { return cell == std::to_string(next++); });
}

bool hasNoValueTwice(const Table& table, int column)
{
    const std::vector<std::string_view> cells = table.someCells(column);
    const auto isMeasured = [](std::string_view cell) { return looksNumeric(cell) && !isWholeNumber(cell); };
    return !cells.empty() && countDistinct(cells) == cells.size() && std::ranges::none_of(cells, isMeasured);
}

bool isMostlyUnique(const Table& table, int column)
{
    constexpr std::size_t alwaysFew = 8;
    std::unordered_set<std::string_view> distinct;
    std::size_t filled = 0;
    for (std::size_t row = 0; row < table.rows() && distinct.size() * 2 <= table.rows() + 2 * alwaysFew; ++row) {
        if (const std::string_view cell = trimmed(table.cell(row, column)); !isMissingValue(cell)) {
            distinct.insert(cell);
            ++filled;
        }
    }
    return distinct.size() > alwaysFew && distinct.size() * 2 > filled;
}

} // namespace

std::shared_ptr<const Table> openTable(const std::filesystem::path& file, const Request& request)
{
    report(request.progress, "Reading a table", 0);
    auto table = std::make_shared<Table>(file, request.options,
                                         TableContext{.endsInText = request.wantsTexts(),
                                                      .precedent = request.precedent ? &*request.precedent : nullptr,
                                                      .hasFormat1Conventions = request.data.hasFormat1Conventions,
                                                      .progress = request.progress});
    for (const std::string& warning : table->warnings())
        request.remarks.add(Severity::Warning, warning);
    return table;
}

std::optional<int> splitColumn(const Table& table)
{
    constexpr std::array<std::string_view, 4> headings{"split", "set", "partition", "subset"};
    const std::optional<int> column = table.findAny(headings);
    const auto isSplit = [](std::string_view text) { return splitNamed(text).has_value(); };
    return column && table.share(*column, isSplit) > 0.5 ? column : std::nullopt;
}

std::optional<int> groupColumn(const Table& table)
{
    std::optional<int> best;
    std::optional<int> bestRank;
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
        if (const std::optional<int> rank = groupRank(table, column); rank && (!bestRank || rank < bestRank)) {
            best = column;
            bestRank = rank;
        }
    }
    return best;
}

bool isIdColumn(const Table& table, int column)
{
    const std::string& heading = table.columns()[column];
    if (heading.empty())
        return column == 0;
    // R calls row names "X" once it has read them back.
    if (heading == "X" && column <= 1)
        return countsRows(table, column);
    return namesId(heading) || groupRank(table, column) || (mayNameId(heading) && hasNoValueTwice(table, column));
}

std::vector<int> idColumns(const Table& table, const std::vector<int>& taken)
{
    const std::unordered_set<int> others(taken.begin(), taken.end());
    std::vector<int> named;
    std::optional<int> unique;
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
        if (others.contains(column))
            continue;
        if (isIdColumn(table, column))
            named.push_back(column);
        else if (!unique && hasNoValueTwice(table, column))
            unique = column;
    }
    return named.empty() && unique ? std::vector{*unique} : named;
}

std::optional<int> columnAsInTraining(const Table& table, std::string_view key, const Request& request)
{
    if (!request.precedent || !request.precedent->has(key))
        return std::nullopt;
    const std::string& name = request.precedent->text(key);
    return table.hasHeader() ? table.findByName(name) : table.find(name);
}

std::vector<int> spareColumns(const Table& table, const Request& request, const std::vector<int>& taken)
{
    const Data& data = request.data;
    std::unordered_set<std::optional<int>> others(taken.begin(), taken.end());
    others.insert({splitColumn(table), table.find("id"), table.find("index"), table.find("Unnamed: 0")});
    if (data.settings.has("group"))
        others.insert(table.find(data.settings.text("group")));
    if (data.folds && data.folds->has("column"))
        others.insert(table.find(data.folds->text("column")));

    std::vector<int> columns;
    for (int column = 0; column < std::ssize(table.columns()); ++column) {
        report(request.progress, "Reading a table", column, std::ssize(table.columns()));
        const bool isBlank = table.columns()[column].empty() || table.someCells(column).empty();
        if (!isBlank && !others.contains(column) && (data.hasFormat1Conventions || !isIdColumn(table, column)))
            columns.push_back(column);
    }
    return columns;
}

ColumnKind kindOfColumn(const Table& table, int column)
{
    std::vector<std::string_view> cells = table.someCells(column);
    const auto numbers = static_cast<std::size_t>(std::ranges::count_if(cells, isCellNumber));
    if (numbers == cells.size())
        return ColumnKind::Numbers;
    std::erase_if(cells, isMissingNumber);
    // Words that come again and again among a few numbers, as "3+" among 0, 1 and 2, are no slips.
    constexpr std::size_t few = 20;
    const bool areGrades =
        (cells.size() - numbers) * 20 > cells.size() && countDistinct(cells) <= std::min(few, cells.size() / 4);
    if (numbers > 0 && numbers * 2 >= cells.size() && !areGrades)
        return ColumnKind::Numbers;
    const bool areDates = std::ranges::count_if(cells, looksLikeDateOrTime) * 2 > std::ssize(cells);
    return areDates || isMostlyUnique(table, column) ? ColumnKind::Text : ColumnKind::Categories;
}

bool isNumericColumn(const Table& table, int column)
{
    return table.share(column, looksNumeric) >= 0.5;
}

void leaveOutOverflowingRows(Part& part, const Request& request)
{
    std::erase_if(part.positions, [&](std::uint32_t position) {
        if (!part.table->overflows(part.firstRow + position))
            return false;
        request.remarks.leaveOut("Rows with more fields than there are columns (put quotes around a field that holds "
                                 "the delimiter)",
                                 part.table->place(part.firstRow + position));
        return true;
    });
}

int requireInput(const Table& table, std::string_view name, std::string_view key, const Request& request)
{
    if (request.predicts && table.hasHeader() && !table.find(name))
        throw InputError("{}: it has no column {}, which the model reads. It has {}.", table.name(), inQuotes(name),
                         someOf(table.columns()));
    return table.require(name, key);
}

} // namespace strata::data
