#include "data/formats/Layout.h"

#include "data/formats/Cells.h"
#include "data/formats/Decimal.h"
#include "data/formats/Header.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace strata::data {
namespace {

/// How many rows are looked at to tell a file's layout.
constexpr std::size_t layoutRows = 1000;

/// The most common value of `measure` near the top of the file. On a tie, the greatest.
template <typename Measure>
std::size_t typical(const Csv& csv, std::size_t first, Measure measure)
{
    std::map<std::size_t, std::size_t, std::greater<>> counts;
    for (std::size_t row = first; row < std::min(csv.rows(), first + layoutRows); ++row)
        ++counts[measure(row)];
    return counts.empty() ? 0 : std::ranges::max_element(counts, {}, [](auto entry) { return entry.second; })->first;
}

std::size_t typicalWidth(const Csv& csv, std::size_t first)
{
    return typical(csv, first, [&](std::size_t row) { return csv.filledWidth(row); });
}

/// The columns of data from `first` on, with those at the end that are blank in most rows.
std::size_t fullWidth(const Csv& csv, std::size_t first)
{
    const std::size_t fields = typical(csv, first, [&](std::size_t row) { return csv.width(row); });
    std::size_t width = typicalWidth(csv, first);
    for (std::size_t row = first; row < csv.rows() && width < fields; ++row)
        width = std::max(width, csv.width(row) == fields ? csv.filledWidth(row) : 0);
    return width;
}

std::size_t cellsThat(const Csv& csv, std::size_t row, bool (*test)(std::string_view))
{
    std::size_t count = 0;
    for (std::size_t column = 0; column < csv.width(row); ++column)
        count += !trimmed(csv.cell(row, column)).empty() && test(csv.cell(row, column)) ? 1 : 0;
    return count;
}

bool isValue(std::string_view cell)
{
    return parseCell(cell) || isMissingValue(cell);
}

/// As pandas names columns that have no names.
bool countsFromZero(const Csv& csv, std::size_t row)
{
    const std::size_t first = csv.cell(row, 0).empty() ? 1 : 0;
    for (std::size_t column = first; column + 1 < std::max<std::size_t>(csv.width(row), first + 4); ++column) {
        if (csv.cell(row, column) != std::to_string(column - first))
            return false;
    }
    return true;
}

bool hasHeadings(const Csv& csv, std::size_t row, const std::vector<std::string>& headings)
{
    std::unordered_set<std::string_view> cells;
    for (std::size_t column = 0; column < csv.width(row); ++column)
        cells.insert(trimmed(csv.cell(row, column)));
    return std::ranges::all_of(headings, [&](const std::string& heading) { return cells.contains(heading); });
}

std::optional<Layout> findStartOfManifest(const Csv& csv)
{
    const std::size_t end = std::min(csv.rows(), layoutRows);
    const std::size_t width = typicalWidth(csv, 0);
    const auto isData = [&](std::size_t row) { return namesSample(csv, row) && (csv.width(row) > 1 || width < 2); };
    std::size_t first = 0;
    while (first < end && !isData(first))
        ++first;
    if (first == end)
        return std::nullopt;
    // Rows between the header and the first path may be data with a path that is blank or of another kind.
    std::optional<std::size_t> header;
    for (std::size_t row = first; row-- > 0;) {
        const bool mayBeData =
            csv.cell(row, 0).find_first_of("./\\") != std::string_view::npos || csv.cell(row, 0).empty();
        if (csv.filledWidth(row) >= width && (!header || csv.filledWidth(row) == csv.filledWidth(*header)))
            header = row;
        if (header == row && !mayBeData)
            break;
    }
    if (!header && first > 0 && csv.filledWidth(first - 1) > 1)
        header = first - 1;
    return Layout{.firstRow = header.value_or(first), .hasHeader = header.has_value()};
}

/// The first row that is as wide as the table. `isNumber` tells data from words.
std::size_t rowPastTitles(const Csv& csv, bool (*isNumber)(std::string_view))
{
    const std::size_t width = typicalWidth(csv, 0);
    const auto isComment = [&](std::size_t at) { return csv.cell(at, 0).starts_with("# "); };
    std::size_t row = 0;
    while (csv.filledWidth(row) < width || (isComment(row) && csv.filledWidth(row) != width))
        ++row;
    const auto numbers = [&](std::size_t at) { return cellsThat(csv, at, isNumber); };
    // A title may fill two columns. Under a wider header, more words are rather a row of units.
    if (width == 2 && typical(csv, row + 1, numbers) > 0) {
        while (numbers(row + 1) == 0 && csv.filledWidth(row + 1) == width)
            ++row;
    }
    return row;
}

Layout findStartOfFormat1Table(const Csv& csv)
{
    const std::size_t row = rowPastTitles(csv, looksNumeric);
    const auto numbers = [&](std::size_t at) { return cellsThat(csv, at, looksNumeric); };
    const std::size_t usual = typical(csv, row + 1, numbers);
    const std::size_t words = cellsThat(csv, row, [](std::string_view cell) { return !looksNumeric(cell); });
    const bool hasNames = numbers(row) == 0 || (words + usual > typicalWidth(csv, 0) && numbers(row) * 2 < usual);
    return {.firstRow = row, .hasHeader = hasNames || countsFromZero(csv, row)};
}

/// Whether each row below has one field more than `row`, which has no blanks at its end.
bool isOneFieldShort(const Csv& csv, std::size_t row)
{
    const std::size_t width = csv.width(row);
    for (std::size_t below = row + 1; below < std::min(csv.rows(), row + layoutRows); ++below) {
        if (csv.width(below) != width + 1)
            return false;
    }
    return csv.filledWidth(row) == width && !csv.cell(row, 0).starts_with('#') && fullWidth(csv, row + 1) == width + 1;
}

Layout findStartOfTable(const Csv& csv, const LayoutHints& hints)
{
    const auto isHeader = [&](std::size_t row) {
        if (hints.likelyHasHeader == false)
            return FirstRow(csv, row).isPlainlyHeader();
        if (hints.likelyHasHeader && !hints.likelyHeadings.empty() && hasHeadings(csv, row, hints.likelyHeadings))
            return true;
        return countsFromZero(csv, row) || FirstRow(csv, row).isHeader();
    };
    std::size_t row = rowPastTitles(csv, isValue);
    if (isHeader(row))
        return {.firstRow = row, .hasHeader = true};
    const bool followsShortHeader = row > 0 && csv.width(row - 1) > 1 && isOneFieldShort(csv, row - 1) &&
                                    (cellsThat(csv, row - 1, isValue) < csv.width(row - 1) || isHeader(row - 1));
    if (followsShortHeader && hints.hasHeader != false)
        return {.firstRow = row - 1, .hasHeader = true};

    // Rows that end in gaps look as narrow as titles.
    const auto isAsWide = [&](std::size_t at) { return csv.width(at) == csv.width(row); };
    while (row > 0 && isAsWide(row - 1) && cellsThat(csv, row - 1, isValue) > 0)
        --row;
    const bool lacksLastHeading = row > 0 && isAsWide(row - 1) && csv.filledWidth(row - 1) > 1 &&
                                  csv.filledWidth(row - 1) + 1 == fullWidth(csv, row);
    return {.firstRow = lacksLastHeading ? row - 1 : row, .hasHeader = lacksLastHeading};
}

/// Whether the first column could hold R's row names, which are whole numbers or words, and all different.
bool startsWithRowNames(const Csv& csv, std::size_t first)
{
    std::unordered_set<std::string_view> names;
    for (std::size_t row = first; row < std::min(csv.rows(), first + layoutRows); ++row) {
        const std::string_view name = trimmed(csv.cell(row, 0));
        if (!names.insert(name).second || (looksNumeric(name) && !isWholeNumber(name)))
            return false;
    }
    return true;
}

/// Lines the headings up with the data, where a program writes one more or one fewer.
void alignHeadings(const Csv& csv, Layout& layout, bool isManifest)
{
    std::vector<std::string>& columns = layout.columns;
    const std::size_t data = layout.firstRow + 1;
    if (data == csv.rows())
        return;
    // numpy.savetxt() starts the header with a "#" and a space.
    if (columns.front() == "#" && columns.size() == fullWidth(csv, data) + 1) {
        columns.erase(columns.begin());
    } else if (isOneFieldShort(csv, layout.firstRow) && !hasSampleEnding(trimmed(csv.cell(data, 0))) &&
               startsWithRowNames(csv, data)) {
        columns.emplace(columns.begin());
    } else if (!isManifest && typicalWidth(csv, data) == columns.size() + 1) {
        columns.push_back(std::to_string(columns.size() + 1));
    }
}

} // namespace

Layout findLayout(const Csv& csv, const LayoutHints& hints)
{
    const std::optional<Layout> manifest = findStartOfManifest(csv);
    Layout layout = manifest.value_or(Layout{});
    if (!manifest)
        layout = hints.hasFormat1Conventions ? findStartOfFormat1Table(csv) : findStartOfTable(csv, hints);
    layout.hasHeader = hints.hasHeader.value_or(layout.hasHeader);

    const std::size_t row = layout.firstRow;
    if (!layout.hasHeader) {
        const std::size_t width = hints.hasFormat1Conventions ? typicalWidth(csv, row) : fullWidth(csv, row);
        while (layout.columns.size() < width)
            layout.columns.push_back(std::to_string(layout.columns.size() + 1));
        return layout;
    }
    layout.columns.resize(csv.filledWidth(row));
    for (std::size_t column = 0; std::string& heading : layout.columns)
        heading = composed(trimmed(csv.cell(row, column++)));
    if (layout.columns.front().starts_with("# "))
        layout.columns.front().erase(0, 2);
    if (!hints.hasFormat1Conventions)
        alignHeadings(csv, layout, manifest.has_value());
    return layout;
}

} // namespace strata::data
