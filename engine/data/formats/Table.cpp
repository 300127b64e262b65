#include "data/formats/Table.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Bytes.h"
#include "data/formats/Cells.h"
#include "data/formats/Decimal.h"
#include "data/formats/Layout.h"
#include "data/formats/Unicode.h"
#include "text/Encoding.h"

#include <algorithm>
#include <map>

namespace strata::data {
namespace {

/// How many cells are looked at to tell what a column holds.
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

char delimiterOf(const Settings* options)
{
    static const std::map<std::string, char> delimiters{{"auto", 0},   {"comma", ','}, {"semicolon", ';'},
                                                        {"tab", '\t'}, {"space", ' '}, {"pipe", '|'}};
    return options ? delimiters.at(options->text("delimiter")) : '\0';
}

std::optional<char> decimalMarkOf(const Settings* options)
{
    if (!options || options->isInitial("decimal"))
        return std::nullopt;
    return options->text("decimal") == "point" ? '.' : ',';
}

std::optional<bool> headerOf(const Settings* options)
{
    if (!options || options->isInitial("header"))
        return std::nullopt;
    return options->text("header") == "yes";
}

std::string_view firstWordPastAscii(std::string_view text)
{
    constexpr auto breaks = " \t\r\n,;\"";
    const std::size_t at =
        std::ranges::find_if(text, [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; }) - text.begin();
    const std::size_t start = text.find_last_of(breaks, at) + 1;
    return text.substr(start, text.find_first_of(breaks, at) - start);
}

} // namespace

std::string Table::decode(const std::filesystem::path& file, const Settings& options, const TableContext& context)
{
    const Bytes opened = Bytes::open(file, context.progress, maxTableBytes);
    if (opened.size() > maxTableBytes)
        throw InputError("{}: it is past the limit of {} for a table.", m_name, formatBytes(maxTableBytes));
    const std::string bytes = opened.read(0, opened.size());
    if (options.has("encoding"))
        return decodeBytes(bytes, options.text("encoding"), m_name);

    const std::string detected = detectEncoding(bytes);
    const Settings* precedent = context.precedent;
    if (!detected.starts_with("UTF-") && precedent && precedent->has("encoding"))
        return decodeBytes(bytes, precedent->text("encoding"), m_name);
    if (detected.empty()) {
        throw InputError(R"({}: this is not UTF-8, and its encoding cannot be told. Save the file as UTF-8, or give )"
                         R"(its "encoding", such as windows-1251, shift_jis or gbk.)",
                         m_name);
    }
    std::string text = decodeBytes(bytes, detected, m_name);
    if (detected == westernEncoding) {
        m_warnings.push_back(fmt::format(R"({} is not UTF-8, and was read as Windows-1252. If {} is misspelt, give )"
                                         R"(its "encoding".)",
                                         m_name, inQuotes(firstWordPastAscii(text))));
    }
    return text;
}

Csv Table::load(const std::filesystem::path& file, const Settings& options, const TableContext& context)
{
    std::string text = decode(file, options, context);
    if (text.find('\0') != std::string::npos)
        throw InputError("{}: this is not a text file.", m_name);
    if (text.ends_with('\x1A')) // How DOS ends a file.
        text.pop_back();

    const char stated = takeStatedDelimiter(text);
    const char given = delimiterOf(&options);
    Dialect dialect = detectDialect(text, {.delimiter = given ? given : stated,
                                           .likelyDelimiter = delimiterOf(context.precedent),
                                           .endsInText = context.endsInText});
    m_delimiter = dialect.delimiter;
    dialect.keepsQuotes = context.endsInText && !m_hasFormat1Conventions &&
                          (m_delimiter == '\t' || m_delimiter == '|') && !isQuotedByWriter(text, m_delimiter);
    return {std::move(text), dialect, m_name, context.progress};
}

Table::Table(const std::filesystem::path& file, const Settings& options, const TableContext& context)
    : m_name(file.string()),
      m_hasFormat1Conventions(context.hasFormat1Conventions),
      m_givenMark(decimalMarkOf(&options)),
      m_likelyMark(decimalMarkOf(context.precedent)),
      m_csv(load(file, options, context))
{
    if (m_csv.rows() == 0)
        throw InputError("{}: the file is empty.", m_name);
    if (m_csv.strayQuoteLine() > 0 && m_delimiter != '\t' && m_delimiter != ' ') {
        m_warnings.push_back(fmt::format("{}, line {}: a field opens a quote that does not close it, so the quote is "
                                         "read as text.",
                                         m_name, m_csv.strayQuoteLine()));
    }
    LayoutHints hints{.hasHeader = headerOf(&options),
                      .likelyHasHeader = headerOf(context.precedent),
                      .hasFormat1Conventions = m_hasFormat1Conventions};
    if (context.precedent)
        hints.likelyHeadings = context.precedent->texts("feature_columns");
    Layout layout = findLayout(m_csv, hints);
    m_hasHeader = layout.hasHeader;
    m_columns = std::move(layout.columns);
    for (int column = 0; const std::string& heading : m_columns) {
        m_byHeading.try_emplace(heading, column);
        m_byLooseHeading.try_emplace(looseForm(heading), column++);
    }

    // Joining files repeats their header. Where it has only numbers, the same row may be data.
    const bool hasWords = m_hasFormat1Conventions ? std::ranges::none_of(m_columns, looksNumeric)
                                                  : !std::ranges::all_of(m_columns, looksNumeric);
    for (std::size_t row = layout.firstRow + (m_hasHeader ? 1 : 0); row < m_csv.rows(); ++row) {
        if (!m_hasHeader || !hasWords || !m_csv.repeats(row, layout.firstRow))
            m_rows.push_back(row);
    }
    if (m_rows.empty())
        throw InputError("{}: it has a header but no rows.", m_name);
}

std::optional<int> Table::findByName(std::string_view column) const
{
    if (const auto found = m_byHeading.find(std::string(column)); found != m_byHeading.end())
        return found->second;
    const auto found = m_byLooseHeading.find(looseForm(column));
    return found == m_byLooseHeading.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int> Table::find(std::string_view column) const
{
    if (const std::optional<int> found = findByName(column))
        return found;
    const double number = isWholeNumber(column) ? parseDecimal(column).value_or(0) : 0;
    if (number >= 1 && number <= static_cast<double>(m_columns.size()))
        return static_cast<int>(number) - 1;
    return std::nullopt;
}

std::string Table::nameOf(int column) const
{
    const std::string& heading = m_columns[column];
    return !heading.empty() && findByName(heading) == column ? heading : std::to_string(column + 1);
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

std::vector<std::string_view> Table::someCells(int column) const
{
    const std::size_t end = m_hasFormat1Conventions ? std::min(rows(), rowsSampled) : rows();
    std::vector<std::string_view> cells;
    for (std::size_t row = 0; row < end && cells.size() < rowsSampled; ++row) {
        const std::string_view text = trimmed(cell(row, column));
        if (!text.empty() && (m_hasFormat1Conventions || !isMissingValue(text)))
            cells.push_back(text);
    }
    return cells;
}

std::optional<double> Table::share(int column, bool (*test)(std::string_view)) const
{
    const std::vector<std::string_view> cells = someCells(column);
    if (cells.empty())
        return std::nullopt;
    return static_cast<double>(std::ranges::count_if(cells, test)) / static_cast<double>(cells.size());
}

std::optional<double> Table::number(std::string_view text, char mark) const
{
    return m_hasFormat1Conventions ? parseDecimal(text, mark) : parseCell(text, mark);
}

char Table::decimalMark(std::span<const int> columns) const
{
    if (m_givenMark)
        return *m_givenMark;

    std::int64_t pointLead = 0;
    std::string doubt;
    for (std::size_t row = 0; row < rows() && std::abs(pointLead) < std::int64_t{rowsSampled}; ++row) {
        for (const int column : columns) {
            const std::string_view text = cell(row, column);
            if (text.find_first_of(".,") == std::string_view::npos)
                continue;
            const bool withPoint = number(text, '.').has_value();
            const bool withComma = number(text, ',').has_value();
            pointLead += static_cast<int>(withPoint) - static_cast<int>(withComma);
            // A point is taken at its word, except where semicolons suggest a country of decimal commas.
            if (withPoint && withComma && doubt.empty() &&
                (m_delimiter == ';' || text.find(',') != std::string_view::npos))
                doubt = fmt::format("{}: {}", place(row), inQuotes(text));
        }
    }
    if (pointLead == 0 && m_likelyMark && (!doubt.empty() || m_delimiter != ','))
        return *m_likelyMark;
    if (pointLead == 0 && !doubt.empty())
        throw InputError(R"({} may be thousands or a fraction. Give "decimal": "point" or "comma".)", doubt);
    return pointLead < 0 ? ',' : '.';
}

} // namespace strata::data
