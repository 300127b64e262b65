#include "data/formats/Csv.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Limits.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <map>

namespace strata::data {

class Csv::Parser {
public:
    Parser(Csv& csv, Dialect dialect, const std::string& name)
        : m_csv(csv), m_text(csv.m_text), m_dialect(dialect), m_name(name)
    {
    }

    void parse(const Progress& progress)
    {
        constexpr std::size_t bytesBetweenReports = 1 << 16;
        for (std::size_t due = 0; m_from < m_text.size(); readRow()) {
            if (m_from >= due) {
                report(progress, "Reading a table", static_cast<std::int64_t>(m_from), std::ssize(m_text));
                due = m_from + bytesBetweenReports;
            }
        }
        m_text.resize(m_to);
    }

private:
    bool endsLine(std::size_t at) const { return at >= m_text.size() || m_text[at] == '\n' || m_text[at] == '\r'; }
    bool endsField(std::size_t at) const { return endsLine(at) || m_text[at] == m_dialect.delimiter; }

    std::size_t pastSpaces(std::size_t at) const
    {
        while (at < m_text.size() && m_text[at] == ' ')
            ++at;
        return at;
    }

    std::size_t lineEnd() const
    {
        std::size_t at = m_from;
        while (!endsLine(at))
            ++at;
        return at;
    }

    void readRow()
    {
        if (lineEnd() - m_from > maxLineBytes)
            throw InputError("{}, line {}: it is past the limit of {} a line.", m_name, m_line,
                             formatBytes(maxLineBytes));
        const std::size_t start = m_to;
        const int line = m_line;
        if (m_dialect.isPathAndRest)
            readPathAndRest();
        else
            readFields();
        m_from += m_text.compare(std::min(m_from, m_text.size()), 2, "\r\n") == 0 ? 2 : 1;
        ++m_line;

        if (trimmed(std::string_view(m_text).substr(start, m_to - start)).empty()) {
            m_to = start;
            m_csv.m_cellEnds.resize(m_csv.m_rowEnds.back() + 1);
            return;
        }
        m_csv.m_rowEnds.push_back(m_csv.m_cellEnds.size() - 1);
        m_csv.m_lines.push_back(line);
    }

    void readFields()
    {
        const bool isSpaced = m_dialect.delimiter == ' ';
        for (;; ++m_from) {
            if (isSpaced)
                m_from = pastSpaces(m_from);
            if (!readQuoted(false)) {
                std::size_t end = m_from;
                while (!endsField(end))
                    ++end;
                readUpTo(end);
            }
            if (isSpaced && endsLine(pastSpaces(m_from)))
                m_from = pastSpaces(m_from);
            if (endsLine(m_from))
                return;
            if (m_dialect.skipsSpace && m_text[m_from + 1] == ' ')
                ++m_from;
        }
    }

    void readPathAndRest()
    {
        m_from = pastSpaces(m_from);
        if (!readQuoted(false)) {
            const std::string_view line = std::string_view(m_text).substr(m_from, lineEnd() - m_from);
            std::size_t end = line.find(' ');
            while (end != std::string_view::npos && !hasSampleEnding(line.substr(0, end)))
                end = line.find(' ', end + 1);
            readUpTo(m_from + std::min(end == std::string_view::npos ? line.find(' ') : end, line.size()));
        }
        if (endsLine(m_from))
            return;
        ++m_from;
        if (!readQuoted(true))
            readUpTo(lineEnd());
    }

    void readUpTo(std::size_t end)
    {
        std::char_traits<char>::move(&m_text[m_to], &m_text[m_from], end - m_from);
        m_to += end - m_from;
        m_from = end;
        m_csv.m_cellEnds.push_back(m_to);
    }

    /// The quote that closes the field opened at `open`, where `escape` and a quote stand for a quote. 0 if the first
    /// lone quote is not at the end of a field.
    std::size_t closingQuote(std::size_t open, char escape, bool isLast) const
    {
        for (std::size_t at = open + 1; at < m_text.size() && at - open <= maxLineBytes; ++at) {
            if (m_text[at] == escape && m_text[at + 1] == '"') {
                ++at;
            } else if (m_text[at] == '"') {
                const std::size_t next = pastSpaces(at + 1);
                const bool endsThere = isLast ? endsLine(next) : endsField(at + 1) || endsField(next);
                return endsThere ? at : 0;
            }
        }
        return 0;
    }

    bool readQuoted(bool isLast)
    {
        const std::size_t open = m_dialect.delimiter == '\t' || isLast ? m_from : pastSpaces(m_from);
        if (m_dialect.keepsQuotes || open >= m_text.size() || m_text[open] != '"')
            return false;
        // R and many scripts write \" for a quote.
        const char escape = closingQuote(open, '"', isLast) ? '"' : '\\';
        const std::size_t close = closingQuote(open, escape, isLast);
        if (close == 0) {
            m_csv.m_strayQuoteLine = m_csv.m_strayQuoteLine ? m_csv.m_strayQuoteLine : m_line;
            return false;
        }
        for (std::size_t at = open + 1; at < close; ++at) {
            at += m_text[at] == escape && m_text[at + 1] == '"' ? 1 : 0;
            m_line += m_text[at] == '\n' ? 1 : 0;
            m_text[m_to++] = m_text[at];
        }
        m_csv.m_cellEnds.push_back(m_to);
        m_from = endsField(close + 1) && !isLast ? close + 1 : pastSpaces(close + 1);
        return true;
    }

    Csv& m_csv;
    std::string& m_text;
    Dialect m_dialect;
    const std::string& m_name;
    std::size_t m_from = 0;
    std::size_t m_to = 0;
    int m_line = 1;
};

Csv::Csv(std::string text, Dialect dialect, const std::string& name, const Progress& progress) : m_text(std::move(text))
{
    Parser(*this, dialect, name).parse(progress);
}

std::string_view Csv::cell(std::size_t row, std::size_t column) const
{
    if (column >= width(row))
        return {};
    const std::size_t at = m_rowEnds[row] + column;
    return std::string_view(m_text).substr(m_cellEnds[at], m_cellEnds[at + 1] - m_cellEnds[at]);
}

std::size_t Csv::filledWidth(std::size_t row) const
{
    std::size_t filled = width(row);
    while (filled > 0 && trimmed(cell(row, filled - 1)).empty())
        --filled;
    return filled;
}

bool Csv::repeats(std::size_t row, std::size_t earlier) const
{
    for (std::size_t column = 0; column < width(earlier); ++column) {
        if (trimmed(cell(row, column)) != trimmed(cell(earlier, column)))
            return false;
    }
    return true;
}

bool namesSample(const Csv& csv, std::size_t row)
{
    for (std::size_t column = 0; column < csv.width(row); ++column) {
        if (hasSampleEnding(trimmed(csv.cell(row, column))))
            return true;
    }
    return false;
}

namespace {

/// How many rows speak for a dialect: those of the most common width, and doubly those where a path stands alone.
std::size_t support(const Csv& csv)
{
    std::map<std::size_t, std::size_t> rowsOfWidth;
    std::size_t common = 0;
    std::size_t withPaths = 0;
    for (std::size_t row = 0; row < csv.rows(); ++row) {
        if (csv.width(row) < 2)
            continue;
        common = std::max(common, ++rowsOfWidth[csv.width(row)]);
        withPaths += namesSample(csv, row) ? 1 : 0;
    }
    return common + 2 * withPaths;
}

/// Whether the header is written as "path, label".
bool spacesFollowDelimiters(const Csv& csv)
{
    std::size_t row = 0;
    while (row < csv.rows() && csv.filledWidth(row) < 2)
        ++row;
    if (row == csv.rows() || namesSample(csv, row))
        return false;
    for (std::size_t column = 1; column < csv.filledWidth(row); ++column) {
        if (!csv.cell(row, column).starts_with(' '))
            return false;
    }
    return true;
}

/// The number of rows if there is none.
std::size_t firstRowWithPath(const Csv& csv)
{
    std::size_t row = 0;
    while (row < csv.rows() && !namesSample(csv, row))
        ++row;
    return row;
}

/// Whether lines that were parted at spaces are really paths alone, such as "scans/a 7.png".
bool holdsOnlyPaths(const Csv& csv)
{
    const std::size_t row = firstRowWithPath(csv);
    return row < csv.rows() && hasSampleEnding(csv.cell(row, csv.width(row) - 1)) &&
           csv.cell(row, 0).find_first_of("/\\") != std::string_view::npos;
}

bool isPathAndRest(const Csv& csv, bool endsInText)
{
    const std::size_t first = firstRowWithPath(csv);
    if (first == csv.rows())
        return endsInText;
    if (first == 0 && (endsInText || !hasSampleEnding(csv.cell(0, 0))))
        return !hasSampleEnding(csv.cell(0, csv.width(0) - 1));
    for (std::size_t row = first > 0 ? first - 1 : 0; row < csv.rows(); ++row) {
        if (csv.width(row) != csv.width(first))
            return true;
    }
    return false;
}

/// As R's write.table() parts its fields with spaces: all are in quotes, and the row names have no heading.
bool hasQuotedRowNames(std::string_view text, const Csv& csv)
{
    return text.starts_with('"') && csv.rows() > 1 && csv.width(0) + 1 == csv.width(1) &&
           !hasSampleEnding(csv.cell(1, 0));
}

/// What the quotes in the fields of a text say of who wrote them.
struct QuoteSigns {
    /// Around a path or a heading, where nobody types them.
    bool areAroundNames = false;
    /// Around doubled quotes or a delimiter.
    bool protectText = false;
    /// Where a writer would have doubled them.
    bool areBare = false;

    void readLine(std::string_view line, char delimiter, bool isFirstLine)
    {
        for (std::size_t start = 0; start < line.size();) {
            std::size_t end = std::min(line.find(delimiter, start), line.size());
            const auto isOpen = [&] { return std::ranges::count(line.substr(start, end - start), '"') % 2 == 1; };
            if (line[start] == '"' && isOpen() && line.find('"', end) != std::string_view::npos)
                end = std::min(line.find(delimiter, line.find('"', end)), line.size());
            readField(line.substr(start, end - start), delimiter, isFirstLine && start == 0);
            start = end + 1;
        }
    }

    void readField(std::string_view field, char delimiter, bool isFirst)
    {
        const bool isEnclosed = field.size() >= 2 && field.starts_with('"') && field.ends_with('"');
        const std::string_view inner = isEnclosed ? field.substr(1, field.size() - 2) : field;
        std::size_t at = inner.find('"');
        const bool hasQuotes = at != std::string_view::npos;
        while (isEnclosed && at != std::string_view::npos && inner.substr(at).starts_with(R"("")"))
            at = inner.find('"', at + 2);
        areBare = areBare || at != std::string_view::npos;
        protectText = protectText || (isEnclosed && (hasQuotes || inner.find(delimiter) != std::string_view::npos));
        areAroundNames = areAroundNames || (isEnclosed && (isFirst || hasSampleEnding(inner)));
    }
};

} // namespace

bool isQuotedByWriter(std::string_view text, char delimiter)
{
    QuoteSigns signs;
    for (std::size_t start = 0; start < text.size() && !signs.areAroundNames;) {
        const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
        signs.readLine(text.substr(start, end - start), delimiter, start == 0);
        start = end + 1;
    }
    return signs.areAroundNames || (signs.protectText && !signs.areBare);
}

Dialect detectDialect(std::string_view text, const DialectHints& hints)
{
    constexpr std::size_t enough = 1 << 18;
    const std::string head(text.substr(0, std::min<std::size_t>(text.find_first_of("\r\n", enough), maxLineBytes)));
    const auto trial = [&](char candidate) { return Csv(head, {.delimiter = candidate}, {}); };

    Dialect dialect{.delimiter = hints.delimiter ? hints.delimiter : ','};
    std::size_t best = 0;
    // On a tie the earlier one wins, as commas and spaces are the likelier to lie within fields.
    for (const char candidate : std::string_view(hints.delimiter ? "" : "\t;|, ")) {
        const Csv csv = trial(candidate);
        const std::size_t rows = support(csv);
        if (candidate == ' ' ? rows > best + best / 2 && !holdsOnlyPaths(csv) : rows > best) {
            best = rows;
            dialect.delimiter = candidate;
        }
    }
    if (!hints.delimiter && hints.likelyDelimiter) {
        const Csv likely = trial(hints.likelyDelimiter);
        if (support(likely) >= best && (hints.likelyDelimiter != ' ' || !holdsOnlyPaths(likely)))
            dialect.delimiter = hints.likelyDelimiter;
    }
    const Csv csv = trial(dialect.delimiter);
    dialect.skipsSpace = dialect.delimiter != ' ' && spacesFollowDelimiters(csv);
    dialect.isPathAndRest =
        dialect.delimiter == ' ' && !hasQuotedRowNames(head, csv) && isPathAndRest(csv, hints.endsInText);
    return dialect;
}

} // namespace strata::data
