#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Numbers and words as people read them, whatever the locale.
namespace strata {

/// "857,898"
std::string formatCount(std::int64_t count);
/// "11.5 M"
std::string formatCompact(std::int64_t count);
/// "96 MiB"
std::string formatBytes(std::int64_t bytes);
/// "42 s", "4 min 10 s", "2 h 5 min"
std::string formatDuration(double seconds);
/// "1 sample", "1,200 samples". Give `plural` where adding an s is wrong.
std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = {});

/// The fewest insertions, deletions and substitutions that turn one sequence into the other.
template <typename Sequence>
int editDistance(const Sequence& from, const Sequence& to)
{
    std::vector<int> row(to.size() + 1);
    for (std::size_t j = 0; j < row.size(); ++j)
        row[j] = static_cast<int>(j);
    for (const auto& item : from) {
        int diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const int substituted = diagonal + (item == to[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min(substituted, std::min(row[j], row[j - 1]) + 1);
        }
    }
    return row.back();
}

/// The sentence that follows an unknown word: `Did you mean "filters"?`, with all of `known` when none is close.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

} // namespace strata
