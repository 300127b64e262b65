#include "data/sources/Task.h"

#include "data/formats/Unicode.h"

#include <map>

namespace strata {

std::string_view splitName(Split split)
{
    constexpr std::array<std::string_view, allSplits.size()> names{"train", "validation", "test"};
    return names.at(static_cast<std::size_t>(split));
}

std::optional<Split> splitNamed(std::string_view name)
{
    using enum Split;
    static const std::map<std::string, Split> names{
        {"train", Train},      {"training", Train}, {"val", Validation},
        {"valid", Validation}, {"dev", Validation}, {"validation", Validation},
        {"test", Test},        {"testing", Test},   {"t10k", Test}};
    const auto found = names.find(data::lowerAscii(data::trimmed(name)));
    return found == names.end() ? std::nullopt : std::optional(found->second);
}

} // namespace strata
