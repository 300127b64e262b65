#pragma once

#include "core/Progress.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace strata::data {

struct Dialect {
    /// A space stands for any run of spaces.
    char delimiter = ',';
    /// A space after each delimiter belongs to the delimiter.
    bool skipsSpace = false;
    /// A line is a path, a space, and one more field that may hold spaces itself.
    bool isPathAndRest = false;
    /// Quotes are text like any other, and enclose nothing.
    bool keepsQuotes = false;
};

/// The fields of delimited text, by row. Rows without any content are skipped.
/// It takes little more memory than the text, which it unquotes in place.
class Csv {
public:
    /// Throws InputError, which starts with `name`, on a line past maxLineBytes.
    Csv(std::string text, Dialect dialect, const std::string& name, const Progress& progress = {});

    std::size_t rows() const { return m_lines.size(); }
    std::size_t width(std::size_t row) const { return m_rowEnds[row + 1] - m_rowEnds[row]; }
    /// Without the blank fields at its end.
    std::size_t filledWidth(std::size_t row) const;
    /// Empty past the end of the row.
    std::string_view cell(std::size_t row, std::size_t column) const;
    /// Whether a row has the cells of an earlier one.
    bool repeats(std::size_t row, std::size_t earlier) const;
    /// Where the row starts in the file, from 1.
    int line(std::size_t row) const { return m_lines[row]; }
    /// The first line where a field opens a quote and does not close it, or 0. That quote is kept as text.
    int strayQuoteLine() const { return m_strayQuoteLine; }

private:
    class Parser;

    std::string m_text;
    std::vector<std::uint32_t> m_cellEnds{0};
    std::vector<std::uint32_t> m_rowEnds{0};
    std::vector<int> m_lines;
    int m_strayQuoteLine = 0;
};

/// Whether a row names an image, a volume or an array.
bool namesSample(const Csv& csv, std::size_t row);

struct DialectHints {
    /// 0 where it is not known.
    char delimiter = 0;
    /// The one that wins where several would do.
    char likelyDelimiter = 0;
    /// The last field is a transcription, so that spaces in it are no delimiters.
    bool endsInText = false;
};

/// Works out from the start of a text how its fields are parted.
Dialect detectDialect(std::string_view text, const DialectHints& hints);

/// Whether its quotes were put there by a CSV writer. In lists with tabs, most are part of what was typed.
bool isQuotedByWriter(std::string_view text, char delimiter);

} // namespace strata::data
