#pragma once

#include "compute/Buffer.h"

namespace strata {

/// Sums over the replicas of one model. Each replica makes the same calls in the same order, and gets the same bits.
class Collective {
public:
    virtual ~Collective() = default;

    /// In place. It takes effect in order, like an operation of the backend.
    virtual void sum(View values) = 0;
    /// The same, but it may go on beside later operations, which must leave `values` alone until finishSums().
    virtual void beginSum(View values) = 0;
    virtual void finishSums() = 0;
};

} // namespace strata
