#pragma once

#include "data/Dataset.h"

namespace strata {

struct SavedSamples {
    std::int64_t count = 0;
    /// What was left out.
    std::vector<std::string> warnings;
};

/// Writes what the network is fed, in order and unaugmented, as an .npz file. `x` is float32. `y` is int64 class
/// numbers, or masks of them; float32 targets, for an element-wise loss; or for ctc, int64 characters padded with 0,
/// beside `widths`. It holds one batch in memory at a time, and replaces `file` only when it is done.
SavedSamples saveSamples(const Dataset& dataset, const Subset& subset, const std::filesystem::path& file,
                         const Progress& progress = {});

} // namespace strata
