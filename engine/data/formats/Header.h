#pragma once

#include "data/formats/Csv.h"

namespace strata::data {

/// What a row near the top of a table has, set against the rows below it.
class FirstRow {
public:
    FirstRow(const Csv& csv, std::size_t row);

    /// Headings may be numbers, as in "400,410,420,variety", and data may be all words.
    bool isHeader() const;
    /// Whether it cannot be taken for data, even where no header is expected.
    bool isPlainlyHeader() const;

private:
    void weighNumber(std::string_view cell, double number, const std::vector<std::string_view>& below);
    void weighWord(std::string_view cell, const std::vector<std::string_view>& below);

    /// Those that are numbers, or gaps.
    int m_values = 0;
    int m_numbers = 0;
    /// Whole above fractions, or far outside the column's range.
    int m_oddNumbers = 0;
    /// Whether its numbers rise or fall, evenly or at length, as those of other rows do not.
    bool m_isAxis = false;
    bool m_isLongEvenAxis = false;

    int m_words = 0;
    int m_wordsOverNumbers = 0;
    /// Those that their column never has again.
    int m_loneWords = 0;
    /// The lone ones among values that repeat.
    int m_wordsOverClasses = 0;
    bool m_hasUsualHeading = false;
};

} // namespace strata::data
