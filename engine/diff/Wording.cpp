#include "diff/Wording.h"

#include "core/Text.h"

#include <fmt/format.h>

namespace strata {

std::string formatDifference(std::int64_t difference)
{
    return (difference > 0 ? "+" : "") + formatCount(difference);
}

std::string listed(std::vector<std::string> items, std::size_t most)
{
    if (const std::size_t all = items.size(); all > most) {
        items.resize(most);
        items.push_back(fmt::format("{} more", all - most));
    }
    if (items.size() < 2)
        return items.empty() ? "" : items.front();
    return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string moreOrFewer(std::int64_t difference, const std::string& noun)
{
    if (difference == 0)
        return fmt::format("as many {}s as", noun);
    return counted(std::abs(difference), (difference > 0 ? "more " : "fewer ") + noun) + " than";
}

} // namespace strata
