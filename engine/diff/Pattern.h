#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace strata {

/// A regular expression, in the one file that pays for compiling <regex>.
class Pattern {
public:
    /// std::regex recurses once for each character, so a longer text is searched only this far.
    static constexpr std::size_t maxLength = 1000;

    explicit Pattern(const char* expression);

    /// The groups of the first match, from the first bracket.
    std::optional<std::vector<std::string>> find(const std::string& text) const;
    bool isIn(const std::string& text) const { return find(text).has_value(); }

private:
    struct Compiled;
    std::shared_ptr<const Compiled> m_compiled;
};

} // namespace strata
