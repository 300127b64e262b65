#pragma once

#include "data/Loader.h"

#include <functional>

namespace strata {

/// One pass over a few unaugmented training samples, mixed, which depend on the data and the seed alone.
class ProbeBatches {
public:
    enum class Draw { AtRandom, EvenlyByClass };
    /// Told of each sample that is left out.
    using Warn = std::function<void(const std::string&)>;

    /// Rounds `count` up to whole batches, as far as there are samples.
    ProbeBatches(const Dataset& dataset, const Training& training, std::int64_t count, Warn warn,
                 Draw draw = Draw::AtRandom);

    /// Valid until the next call. Null at the end.
    const Batch* next();
    /// Handed over so far.
    std::int64_t samples() const { return m_samples; }

private:
    Loader m_loader;
    Warn m_warn;
    std::int64_t m_samples = 0;
};

} // namespace strata
