#pragma once

#include "data/formats/Csv.h"

#include <optional>

namespace strata::data {

/// Where a table starts in its file, and what its columns are called.
struct Layout {
    /// The header, or else the first row of data. All before it is titles.
    std::size_t firstRow = 0;
    bool hasHeader = false;
    std::vector<std::string> columns;
};

struct LayoutHints {
    /// As the user gave it.
    std::optional<bool> hasHeader;
    /// As the training data had it. This file may differ, if it plainly does.
    std::optional<bool> likelyHasHeader;
    /// Those that the training data's header had, and that are needed.
    std::vector<std::string> likelyHeadings;
    bool hasFormat1Conventions = false;
};

/// The text must have a row.
Layout findLayout(const Csv& csv, const LayoutHints& hints);

} // namespace strata::data
