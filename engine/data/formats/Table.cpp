#include "data/formats/Table.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Bytes.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <map>

namespace strata::data {
namespace {

/// How many rows are looked at to tell a file's layout.
constexpr std::size_t rowsSampled = 1000;

/// Takes the delimiter from the first line that Excel reads it from, "sep=;", and blanks that line.
char takeStatedDelimiter(std::string& text)
{
    if (lowerAscii(text.substr(0, 4)) != "sep=" || text.find_first_of("\r\n") != 5)
        return 0;
    const char delimiter = text[4];
    text.erase(0, 5);
    return delimiter;
}

std::size_t numbersIn(const Csv& csv, std::size_t row)
{
    std::size_t count = 0;
    for (std::size_t column = 0; column < csv.width(row); ++column)
        count += looksNumeric(csv.cell(row, column)) ? 1 : 0;
    return count;
}

/// The most common value of `measure` near the top of the file. On a tie, the greatest.
template <typename Measure>
std::size_t typical(const Csv& csv, std::size_t first, Measure measure)
{
    std::map<std::size_t, std::size_t, std::greater<>> counts;
    for (std::size_t row = first; row < std::min(csv.rows(), first + rowsSampled); ++row)
        ++counts[measure(row)];
    return counts.empty() ? 0 : std::ranges::max_element(counts, {}, [](auto entry) { return entry.second; })->first;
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

struct Start {
    /// The header, or else the first row of data. All before it is titles.
    std::size_t row = 0;
    bool isHeader = false;
};

std::optional<Start> findStartOfManifest(const Csv& csv)
{
    const std::size_t end = std::min(csv.rows(), rowsSampled);
    const std::size_t width = typical(csv, 0, [&](std::size_t row) { return csv.filledWidth(row); });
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
    return Start{header.value_or(first), header.has_value()};
}

Start findStartOfTable(const Csv& csv)
{
    const std::size_t width = typical(csv, 0, [&](std::size_t row) { return csv.filledWidth(row); });
    std::size_t row = 0;
    while (csv.filledWidth(row) < width || (csv.cell(row, 0).starts_with("# ") && csv.filledWidth(row) != width))
        ++row;
    const auto numbers = [&](std::size_t at) { return numbersIn(csv, at); };
    const std::size_t usual = typical(csv, row + 1, numbers);
    // A title may fill two columns. Under a wider header, more words are rather a row of units.
    while (width == 2 && usual > 0 && numbers(row + 1) == 0 && csv.filledWidth(row + 1) == width)
        ++row;

    std::size_t words = 0;
    for (std::size_t column = 0; column < csv.width(row); ++column)
        words += trimmed(csv.cell(row, column)).empty() || looksNumeric(csv.cell(row, column)) ? 0 : 1;
    // A row of data may lack a number or two, but a header has words where data has numbers.
    const bool hasNames = numbers(row) == 0 || (words + usual > width && numbers(row) * 2 < usual);
    return {row, hasNames || countsFromZero(csv, row)};
}

bool sameCells(const Csv& csv, std::size_t row, std::size_t other)
{
    for (std::size_t column = 0; column < csv.width(other); ++column) {
        if (trimmed(csv.cell(row, column)) != trimmed(csv.cell(other, column)))
            return false;
    }
    return true;
}

} // namespace

Csv Table::load(const std::filesystem::path& file, const Settings& options, bool endsInText)
{
    const Bytes bytes = Bytes::open(file, {}, maxTableBytes);
    if (bytes.size() > maxTableBytes)
        throw InputError("{}: it is past the limit of {} for a table.", m_name, formatBytes(maxTableBytes));
    auto [text, guessedWord] =
        decodeText(bytes.read(0, bytes.size()), options.has("encoding") ? options.text("encoding") : "", m_name);
    if (!guessedWord.empty()) {
        m_warnings.push_back(fmt::format(R"({} is not UTF-8, and was read as Windows-1252. If {} is misspelt, give )"
                                         R"(its "encoding".)",
                                         m_name, inQuotes(guessedWord)));
    }
    if (text.ends_with('\x1A')) // How DOS ends a file.
        text.pop_back();

    static const std::map<std::string, char> delimiters{{"auto", 0},   {"comma", ','}, {"semicolon", ';'},
                                                        {"tab", '\t'}, {"space", ' '}, {"pipe", '|'}};
    const char stated = takeStatedDelimiter(text);
    const char given = delimiters.at(options.text("delimiter"));
    const Dialect dialect = detectDialect(text, given ? given : stated, endsInText);
    m_delimiter = dialect.delimiter;
    return {std::move(text), dialect, m_name};
}

Table::Table(const std::filesystem::path& file, const Settings& options, bool endsInText)
    : m_name(file.string()), m_decimal(options.text("decimal")), m_csv(load(file, options, endsInText))
{
    if (m_csv.rows() == 0)
        throw InputError("{}: the file is empty.", m_name);
    if (m_csv.strayQuoteLine() > 0 && m_delimiter != '\t' && m_delimiter != ' ') {
        m_warnings.push_back(fmt::format("{}, line {}: a field opens a quote that does not close it, so the quote is "
                                         "read as text.",
                                         m_name, m_csv.strayQuoteLine()));
    }
    const std::optional<Start> manifest = findStartOfManifest(m_csv);
    const Start start = manifest ? *manifest : findStartOfTable(m_csv);
    m_hasHeader = options.text("header") == "auto" ? start.isHeader : options.text("header") == "yes";

    std::size_t width = typical(m_csv, start.row, [&](std::size_t row) { return m_csv.filledWidth(row); });
    if (m_hasHeader)
        width = m_csv.filledWidth(start.row);
    for (std::size_t column = 0; column < width; ++column)
        m_columns.push_back(m_hasHeader ? composed(trimmed(m_csv.cell(start.row, column)))
                                        : std::to_string(column + 1));
    if (m_hasHeader && m_columns.front().starts_with("# ")) // As numpy.savetxt() writes a header.
        m_columns.front().erase(0, 2);

    // Joining files repeats their header.
    const bool hasWords = m_hasHeader && numbersIn(m_csv, start.row) == 0;
    for (std::size_t row = start.row + (m_hasHeader ? 1 : 0); row < m_csv.rows(); ++row) {
        if (!hasWords || !sameCells(m_csv, row, start.row))
            m_rows.push_back(row);
    }
    if (m_rows.empty())
        throw InputError("{}: it has a header but no rows.", m_name);
}

std::optional<int> Table::find(std::string_view column) const
{
    auto found = std::ranges::find(m_columns, column);
    if (found == m_columns.end())
        found = std::ranges::find(m_columns, looseForm(column), looseForm);
    if (found != m_columns.end())
        return static_cast<int>(found - m_columns.begin());
    const double number = isWholeNumber(column) ? parseDecimal(column).value_or(0) : 0;
    if (number >= 1 && number <= static_cast<double>(m_columns.size()))
        return static_cast<int>(number) - 1;
    return std::nullopt;
}

std::optional<int> Table::findAny(std::span<const std::string_view> names) const
{
    for (const std::string_view name : names) {
        if (const std::optional<int> column = find(name))
            return column;
    }
    return std::nullopt;
}

int Table::require(std::string_view column, std::string_view key) const
{
    if (const std::optional<int> found = find(column))
        return *found;
    throw InputError(R"({}: it has no column {}, which "{}" names. {})", m_name, inQuotes(column), key,
                     m_hasHeader ? suggestion(column, m_columns) : "It has no header, so give a number from 1.");
}

std::string Table::place(std::size_t row) const
{
    return fmt::format("{}, line {}", m_name, line(row));
}

std::optional<double> Table::share(int column, bool (*test)(std::string_view)) const
{
    int filled = 0;
    int passed = 0;
    for (std::size_t row = 0; row < std::min(rows(), rowsSampled); ++row) {
        const std::string_view text = trimmed(cell(row, column));
        filled += text.empty() ? 0 : 1;
        passed += !text.empty() && test(text) ? 1 : 0;
    }
    return filled == 0 ? std::nullopt : std::optional(static_cast<double>(passed) / filled);
}

char Table::decimalMark(std::span<const int> columns) const
{
    if (m_decimal != "auto")
        return m_decimal == "point" ? '.' : ',';

    std::int64_t pointLead = 0;
    std::string doubt;
    for (std::size_t row = 0; row < rows() && std::abs(pointLead) < std::int64_t{rowsSampled}; ++row) {
        for (const int column : columns) {
            const std::string_view text = cell(row, column);
            if (text.find_first_of(".,") == std::string_view::npos)
                continue;
            const bool withPoint = parseDecimal(text, '.').has_value();
            const bool withComma = parseDecimal(text, ',').has_value();
            pointLead += static_cast<int>(withPoint) - static_cast<int>(withComma);
            // A point is taken at its word, except where semicolons suggest a country of decimal commas.
            if (withPoint && withComma && doubt.empty() &&
                (m_delimiter == ';' || text.find(',') != std::string_view::npos))
                doubt = fmt::format("{}: {}", place(row), inQuotes(text));
        }
    }
    if (pointLead == 0 && !doubt.empty())
        throw InputError(R"({} may be thousands or a fraction. Give "decimal": "point" or "comma".)", doubt);
    return pointLead < 0 ? ',' : '.';
}

} // namespace strata::data
