#include "data/sources/Filter.h"

#include "core/Error.h"
#include "data/formats/Cells.h"
#include "data/formats/Decimal.h"
#include "data/formats/Unicode.h"

#include <algorithm>

namespace strata::data {
namespace {

constexpr std::string_view operatorSigns = "=!<>";

class Tokens {
public:
    explicit Tokens(std::string_view text) : m_whole(text), m_rest(trimmed(text)) {}

    bool atEnd() const { return m_rest.empty(); }

    /// A word, or anything in quotes.
    std::string_view word(std::string_view expected)
    {
        if (atEnd() || (m_rest.front() != '"' && m_rest.front() != '\'')) {
            const std::size_t length = std::min(m_rest.find_first_of(" =!<>()"), m_rest.size());
            return length > 0 ? take(length) : fail(expected);
        }
        const std::size_t close = m_rest.find(m_rest.front(), 1);
        return close != std::string_view::npos ? take(close + 1).substr(1, close - 1) : fail("a closing quote");
    }

    std::string_view oneOf(std::initializer_list<std::string_view> choices, std::string_view expected)
    {
        const bool isSign = operatorSigns.find(choices.begin()->front()) != std::string_view::npos;
        const std::string_view next =
            m_rest.substr(0, isSign ? m_rest.find_first_not_of(operatorSigns) : m_rest.find(' '));
        const auto* found = std::ranges::find(choices, lowerAscii(next));
        if (found == choices.end())
            fail(expected);
        take(next.size());
        return *found;
    }

private:
    std::string_view take(std::size_t length)
    {
        const std::string_view token = m_rest.substr(0, length);
        m_rest = trimmed(m_rest.substr(length));
        return token;
    }

    [[noreturn]] std::string_view fail(std::string_view expected) const
    {
        throw InputError("The filter {} needs {} {}. Write it as: label == 1 and size > 0.5", inQuotes(m_whole),
                         expected, atEnd() ? "at its end" : "before " + inQuotes(m_rest));
    }

    std::string_view m_whole;
    std::string_view m_rest;
};

/// A cell is read as its table has it, and a filter's own value, with no table, by its looks.
std::optional<double> numberIn(std::string_view text, const Table* table = nullptr)
{
    if (const std::optional<bool> truth = parseTruth(text))
        return *truth ? 1 : 0;
    const char likely = text.find('.') == std::string_view::npos ? ',' : '.';
    return table ? table->number(text, table->givenDecimalMark().value_or(likely)) : parseDecimal(text, likely);
}

} // namespace

Filter::Filter(std::string_view text, const Part& part)
{
    for (Tokens tokens(text); !tokens.atEnd();) {
        if (!m_alternatives.back().empty() && tokens.oneOf({"and", "or"}, R"("and" or "or")") == "or")
            m_alternatives.emplace_back();
        const std::string_view column = tokens.word("a column");
        const std::string_view sign = tokens.oneOf({"==", "=", "!=", "<", "<=", ">", ">="}, "==, !=, <, <=, > or >=");
        const std::string_view value = tokens.word("a value");
        m_alternatives.back().push_back({.column = part.requireColumn(column, "where"),
                                         .table = part.table.get(),
                                         .ifLess = sign == "!=" || sign.starts_with('<'),
                                         .ifEqual = sign != "!=" && sign.ends_with('='),
                                         .ifGreater = sign == "!=" || sign.starts_with('>'),
                                         .text = composed(value),
                                         .number = numberIn(value)});
    }
}

bool Filter::Comparison::holds(std::uint32_t position) const
{
    const std::string_view cell = column(position);
    const std::optional<double> value = number ? numberIn(cell, table) : std::nullopt;
    if (number && !value)
        return ifLess && ifGreater; // A blank is unequal to a number, but neither below nor above it.
    const std::partial_ordering order = number ? *value <=> *number : composed(cell) <=> text;
    return (ifLess && order < 0) || (ifEqual && order == 0) || (ifGreater && order > 0);
}

bool Filter::passes(std::uint32_t position) const
{
    return std::ranges::any_of(m_alternatives, [&](const std::vector<Comparison>& comparisons) {
        return std::ranges::all_of(comparisons,
                                   [&](const Comparison& comparison) { return comparison.holds(position); });
    });
}

} // namespace strata::data
