#pragma once

#include "compute/Operations.h"

#include <limits>

namespace strata::cpu {

/// Below this, an output is cut off. With no ReLU nothing is, and one loop serves both cases.
inline float floorOf(Rectify rectify)
{
    return rectify == Rectify::Yes ? 0 : -std::numeric_limits<float>::infinity();
}

/// Backend::normalise() for a value or a vector of them. A NaN stays one.
template <typename Value>
Value normalised(Value x, Value mean, Value factor, Value shift, float floor)
{
    const Value value = (x - mean) * factor + shift;
    return value < floor ? floor : value;
}

/// The norm that a convolution applies to its input as it reads it. With no table there is none.
struct Normaliser {
    const float* table = nullptr;
    Rectify rectify = Rectify::No;
};

} // namespace strata::cpu
