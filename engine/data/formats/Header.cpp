#include "data/formats/Header.h"

#include "data/formats/Cells.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace strata::data {
namespace {

/// Fewer rows say nothing of what is usual in a column.
constexpr std::size_t fewestRowsBelow = 4;

/// A column's cells in those rows, without gaps.
std::vector<std::string_view> cellsBelow(const Csv& csv, const std::vector<std::size_t>& rows, std::size_t column)
{
    std::vector<std::string_view> cells;
    for (const std::size_t row : rows) {
        if (!isMissingNumber(csv.cell(row, column)))
            cells.push_back(trimmed(csv.cell(row, column)));
    }
    return cells;
}

struct Steps {
    std::size_t numbers = 0;
    bool areMonotonic = false;
    bool areEven = false;
};

Steps stepsIn(const Csv& csv, std::size_t row)
{
    std::vector<double> numbers;
    for (std::size_t column = 0; column < csv.width(row); ++column) {
        if (const std::optional<double> number = parseCell(csv.cell(row, column)))
            numbers.push_back(*number);
    }
    if (numbers.size() < 3)
        return {};
    const double first = numbers[1] - numbers[0];
    Steps steps{.numbers = numbers.size(), .areMonotonic = true, .areEven = first != 0};
    for (std::size_t at = 1; at < numbers.size(); ++at) {
        const double step = numbers[at] - numbers[at - 1];
        steps.areMonotonic = steps.areMonotonic && step * first > 0;
        steps.areEven = steps.areEven && std::abs(step - first) <= 1e-3 * std::abs(first);
    }
    return steps;
}

} // namespace

FirstRow::FirstRow(const Csv& csv, std::size_t row)
{
    constexpr std::size_t mostCells = 100'000;
    const std::size_t most = std::clamp<std::size_t>(mostCells / csv.width(row), 8, 1000);
    std::vector<std::size_t> rows;
    for (std::size_t other = row + 1; other < csv.rows() && rows.size() < most; ++other) {
        if (!csv.repeats(other, row))
            rows.push_back(other);
    }
    for (std::size_t column = 0; column < csv.width(row); ++column) {
        const std::string_view cell = trimmed(csv.cell(row, column));
        if (const std::optional<double> number = parseCell(cell))
            weighNumber(cell, *number, cellsBelow(csv, rows, column));
        else if (!isMissingNumber(cell))
            weighWord(cell, cellsBelow(csv, rows, column));
        else if (!cell.empty() && isMissingValue(cell))
            ++m_values;
    }

    constexpr std::size_t longAxis = 6;
    const Steps own = stepsIn(csv, row);
    rows.resize(std::min(rows.size(), fewestRowsBelow));
    const auto isRare = [&](bool Steps::* trait) {
        return own.*trait && !rows.empty() &&
               std::ranges::none_of(rows, [&](std::size_t other) { return stepsIn(csv, other).*trait; });
    };
    m_isAxis = isRare(&Steps::areEven) || (own.numbers >= longAxis && isRare(&Steps::areMonotonic));
    m_isLongEvenAxis = m_isAxis && own.areEven && own.numbers >= longAxis;
}

void FirstRow::weighNumber(std::string_view cell, double number, const std::vector<std::string_view>& below)
{
    ++m_values;
    ++m_numbers;
    std::vector<double> others;
    for (const std::string_view other : below) {
        if (const std::optional<double> value = parseCell(other))
            others.push_back(*value);
    }
    if (others.size() < 2)
        return;
    const auto [low, high] = std::ranges::minmax(others);
    const double reach = (high - low) * (others.size() < fewestRowsBelow ? 20 : 3);
    const bool isFar = high > low && (number < low - reach || number > high + reach);
    const bool isWholeAlone =
        others.size() >= fewestRowsBelow && isWholeNumber(cell) && std::ranges::none_of(below, isWholeNumber);
    m_oddNumbers += isFar || isWholeAlone ? 1 : 0;
}

void FirstRow::weighWord(std::string_view cell, const std::vector<std::string_view>& below)
{
    static const std::set<std::string> usual{"label", "labels", "class", "target", "category", "species",
                                             "id",    "index",  "name",  "sample", "diagnosis"};
    ++m_words;
    const std::set<std::string_view> distinct(below.begin(), below.end());
    if (distinct.contains(cell))
        return;
    ++m_loneWords;
    const auto isNumber = [](std::string_view other) { return parseCell(other).has_value(); };
    m_wordsOverNumbers += !below.empty() && std::ranges::all_of(below, isNumber) ? 1 : 0;
    m_wordsOverClasses += below.size() >= fewestRowsBelow && distinct.size() * 2 <= below.size() ? 1 : 0;
    m_hasUsualHeading = m_hasUsualHeading || usual.contains(lowerAscii(cell));
}

bool FirstRow::isPlainlyHeader() const
{
    return m_values == 0 && (m_wordsOverNumbers > 0 || m_hasUsualHeading);
}

bool FirstRow::isHeader() const
{
    if (m_values == 0)
        return isPlainlyHeader() || m_loneWords * 2 > m_words;
    if (m_hasUsualHeading || m_wordsOverNumbers >= m_values)
        return true;
    const bool standsOut = m_oddNumbers * 2 > m_numbers;
    if (m_wordsOverNumbers > 0 || m_wordsOverClasses > 0)
        return standsOut || m_isAxis;
    return m_isLongEvenAxis || (standsOut && m_isAxis);
}

} // namespace strata::data
