#pragma once

#include "core/Batch.h"
#include "data/Dataset.h"

#include <functional>

namespace strata {

/// The unaugmented training samples on which batch-norm statistics are measured. They depend on the data and the seed
/// alone. However few are taken, the classes have the shares that they have in training.
class CalibrationSet {
public:
    /// Told of each sample that is left out.
    using Warn = std::function<void(const std::string&)>;
    /// Each batch is valid until the next call. Null at the end.
    using Batches = std::function<const Batch*()>;

    /// The first two must outlive it.
    CalibrationSet(const Experiment& experiment, const Dataset& dataset, Warn warn);

    /// More samples would change no score that matters.
    std::int64_t size() const;
    /// One pass over the first `count`, valid until the next call.
    Batches first(std::int64_t count);

private:
    Batches read(std::int64_t count);

    const Experiment& m_experiment;
    const Dataset& m_dataset;
    Warn m_warn;
    /// Drawn on first use.
    Subset m_samples;
    /// The batches of the last pass, if they are small enough to keep, and the count that it was for.
    std::vector<Batch> m_kept;
    std::int64_t m_keptCount = 0;
};

} // namespace strata
