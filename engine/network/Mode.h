#pragma once

#include <cstdint>
#include <optional>

namespace strata {

/// How the layers behave that differ between training and evaluation. The default is evaluation.
struct Mode {
    /// Batch norm goes by the batch's own statistics rather than its running ones, unless it is frozen.
    bool batchStatistics = false;
    /// Dropout drops what it would in the training step that follows so many steps.
    std::optional<std::int64_t> dropsAsAfter;

    static Mode training(std::int64_t stepsDone) { return {.batchStatistics = true, .dropsAsAfter = stepsDone}; }
};

} // namespace strata
