#pragma once

#include "cpu/Parallel.h"

#include <Eigen/Core>

/// Eigen's view of plain memory, for its vectorised exp, log, tanh and erf.
namespace strata::cpu {

using Floats = Eigen::Map<Eigen::ArrayXf>;
using Doubles = Eigen::Map<Eigen::ArrayXd>;

/// Eigen's own logistic() gives 0 far too early for negative values.
template <typename Array>
auto sigmoid(const Array& x)
{
    return (1 + (-x).exp()).inverse();
}

} // namespace strata::cpu
