#include "settings/Formula.h"

#include "core/Error.h"
#include "core/Parsing.h"
#include "core/Text.h"

#include <cmath>
#include <ranges>

namespace strata {
namespace {

constexpr std::string_view nameLetters = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

bool beginsWithNumber(std::string_view text)
{
    return text.find_first_of("0123456789.") == 0;
}

/// Removes a number, a name or else one character from a text that is not empty.
std::string_view takeToken(std::string_view& text)
{
    std::size_t length = std::min(text.find_first_not_of(nameLetters), text.size());
    if (double ignored = 0; beginsWithNumber(text))
        length = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), ignored).ptr - text.data();
    const std::string_view token = text.substr(0, std::max<std::size_t>(length, 1));
    text.remove_prefix(token.size());
    return token;
}

class FormulaReader {
public:
    FormulaReader(std::string_view formula, const Variables& variables)
        : m_formula(formula), m_rest(formula), m_variables(variables)
    {
    }

    double read()
    {
        const double result = sum(0);
        if (!m_rest.empty())
            expected("one of + - * /");
        return result;
    }

private:
    bool take(char sign)
    {
        m_rest = withoutBlanks(m_rest);
        const bool isNext = m_rest.starts_with(sign);
        m_rest.remove_prefix(isNext ? 1 : 0);
        return isNext;
    }

    [[noreturn]] void expected(std::string_view what) const
    {
        throw InputError("The formula \"{}\" needs {} {}.", m_formula, what,
                         m_rest.empty() ? "at its end" : fmt::format("before \"{}\"", m_rest));
    }

    double finite(double number) const
    {
        if (!std::isfinite(number))
            throw InputError("The formula \"{}\" gives too large a number.", m_formula);
        return number;
    }

    double sum(int depth)
    {
        for (double result = product(depth);;) {
            if (take('+'))
                result += product(depth);
            else if (take('-'))
                result -= product(depth);
            else
                return finite(result);
        }
    }

    double product(int depth)
    {
        for (double result = factor(depth);;) {
            if (take('*'))
                result *= factor(depth);
            else if (take('/'))
                result /= divisor(depth);
            else
                return result;
        }
    }

    double divisor(int depth)
    {
        const double number = factor(depth);
        if (number == 0)
            throw InputError("The formula \"{}\" divides by zero.", m_formula);
        return number;
    }

    double factor(int depth)
    {
        if (depth > maxFormulaNesting)
            throw InputError("The formula is nested more than {} deep, which is the limit.", maxFormulaNesting);
        if (take('-'))
            return -factor(depth + 1);
        if (!take('('))
            return operand();
        const double inner = sum(depth + 1);
        if (!take(')'))
            expected("a closing parenthesis");
        return inner;
    }

    double operand()
    {
        std::string_view after = m_rest;
        const std::string_view token = after.empty() ? after : takeToken(after);
        const std::optional<double> number = isVariableName(token) ? valueNamed(token) : parseNumber<double>(token);
        if (!number)
            expected("a number or a name");
        m_rest = after;
        return *number;
    }

    double valueNamed(std::string_view name) const
    {
        if (const auto found = m_variables.find(name); found != m_variables.end())
            return found->second;
        const auto known = std::views::keys(m_variables);
        throw InputError("The model has no value named \"{}\". {}", name,
                         known.empty() ? "Give a number, or add it to the model's named values."
                                       : suggestion(name, {known.begin(), known.end()}));
    }

    std::string_view m_formula;
    std::string_view m_rest;
    const Variables& m_variables;
};

} // namespace

double workOut(std::string_view formula, const Variables& variables)
{
    return FormulaReader(formula, variables).read();
}

bool isVariableName(std::string_view text)
{
    return !text.empty() && !beginsWithNumber(text) && text.find_first_not_of(nameLetters) == std::string_view::npos;
}

std::vector<std::string> namesInFormula(std::string_view formula)
{
    std::vector<std::string> names;
    while (!formula.empty()) {
        if (const std::string_view token = takeToken(formula); isVariableName(token))
            names.emplace_back(token);
    }
    return names;
}

std::string withNameReplaced(std::string_view formula, std::string_view name, std::string_view replacement)
{
    std::string replaced;
    while (!formula.empty()) {
        const std::string_view token = takeToken(formula);
        replaced += token == name ? replacement : token;
    }
    return replaced;
}

} // namespace strata
