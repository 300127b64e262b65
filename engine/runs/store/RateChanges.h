#pragma once

#include "runs/store/RunMessage.h"
#include "runs/store/RunRecord.h"

#include <fmt/core.h>

namespace strata {

/// What multiplies the schedule's rate in the step after `step`.
inline double rateFactorAfter(const std::vector<RateChange>& changes, std::int64_t step)
{
    double factor = 1;
    for (const RateChange& change : changes)
        factor = change.step <= step ? change.factor : factor;
    return factor;
}

/// It replaces the changes that a resumed run had yet to make again.
inline void changeRate(std::vector<RateChange>& changes, const RateChange& change)
{
    std::erase_if(changes, [&](const RateChange& other) { return other.step >= change.step; });
    changes.push_back(change);
}

inline RunMessage rateMessage(double rate)
{
    return {.text = fmt::format("The learning rate is now {:.4g}.", rate), .topic = rateChangedTopic};
}

} // namespace strata
