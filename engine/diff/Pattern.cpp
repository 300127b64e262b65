#include "diff/Pattern.h"

#include <regex>

namespace strata {

struct Pattern::Compiled {
    std::regex expression;
};

Pattern::Pattern(const char* expression) : m_compiled(std::make_shared<Compiled>(Compiled{std::regex(expression)})) {}

std::optional<std::vector<std::string>> Pattern::find(const std::string& text) const
{
    const std::string start = text.substr(0, maxLength);
    std::smatch match;
    if (!std::regex_search(start, match, m_compiled->expression))
        return std::nullopt;
    return std::vector<std::string>(match.begin() + 1, match.end());
}

} // namespace strata
