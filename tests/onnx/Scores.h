#pragma once

#include "compute/Devices.h"
#include "network/Network.h"

#include <cmath>

namespace strata::test {

/// In evaluation. `inputs` holds whole samples, with their channels last.
inline std::vector<float> scoresOf(const Model& model, const Tensors& weights, const std::vector<float>& inputs)
{
    const std::unique_ptr<Backend> backend = openBackend("cpu", {.threads = 1});
    const Plan plan = analyse(model);
    Parameters parameters(*backend, plan);
    parameters.restore(weights);
    Network network(parameters, plan);
    const View scores = network.forward(inputs);
    std::vector<float> values(scores.size);
    backend->download(scores, values);
    return values;
}

/// The largest difference, as a share of the largest expected value.
inline double gapBetween(const std::vector<float>& actual, const std::vector<float>& expected)
{
    double gap = actual.size() == expected.size() ? 0 : INFINITY;
    double scale = 1e-3;
    for (std::size_t at = 0; at < std::min(actual.size(), expected.size()); ++at) {
        gap = std::isfinite(actual[at]) ? std::max<double>(gap, std::abs(actual[at] - expected[at])) : INFINITY;
        scale = std::max<double>(scale, std::abs(expected[at]));
    }
    return gap / scale;
}

} // namespace strata::test
