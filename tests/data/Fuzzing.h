#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace strata::test {

struct FuzzResult {
    std::int64_t read = 0;
    std::int64_t refused = 0;
    /// Each ended in something other than an InputError, and names its seed.
    std::vector<std::string> failures;
};

/// For each seed, damages a small file of some format and opens it as training data, with a damaged filter for some.
FuzzResult fuzz(std::uint64_t firstSeed, std::int64_t count);

} // namespace strata::test
