#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace strata {

/// "+802,816", "-64" or "0"
std::string formatDifference(std::int64_t difference);

/// "a", "a and b", "a, b and c". Past `most`, it ends in "and 2 more".
std::string listed(std::vector<std::string> items, std::size_t most = 8);

/// "64 more parameters than", "1 fewer tensor than", "as many tensors as"
std::string moreOrFewer(std::int64_t difference, const std::string& noun);

} // namespace strata
