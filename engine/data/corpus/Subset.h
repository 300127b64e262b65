#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace strata {

/// Some of a Dataset's samples: a split, or a watched part of one.
struct Subset {
    /// A split's name, or the name given in `data.watch`.
    std::string name;
    /// The Dataset's own numbers for them, in the order of their sources.
    std::vector<std::uint32_t> rows;
    /// How many of them are copies of samples that are or were trained on. Only a split that the user names has any.
    std::int64_t alsoTrainedOn = 0;

    std::int64_t size() const { return std::ssize(rows); }
    bool empty() const { return rows.empty(); }
};

} // namespace strata
