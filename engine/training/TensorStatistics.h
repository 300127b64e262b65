#pragma once

#include <optional>
#include <string>

namespace strata {

struct TensorStatistics {
    std::string name;
    double mean = 0;
    double deviation = 0;
    /// Of the last step. None for a tensor that is not trained.
    std::optional<double> gradientNorm;
};

} // namespace strata
