#pragma once

#include "graph/Plan.h"

namespace strata {

struct Training;

/// Whose way of counting parameters, and of naming and laying out tensors.
enum class Convention { Keras, PyTorch };

struct Counts {
    std::int64_t trainable = 0;
    std::int64_t frozen = 0;
    std::int64_t statistics = 0;
    /// Keras counts the running statistics in it, and PyTorch does not.
    std::int64_t total = 0;
    /// What PyTorch's second LSTM biases add to the counts above.
    std::int64_t secondBiases = 0;
    /// The tensors that hold `total`.
    std::int64_t tensors = 0;
};

Counts countParameters(const Plan& plan, Convention convention);
/// Of the tensors that this layer owns: none for a container, or for a layer that shares another's.
Counts countParameters(const Plan& plan, const PlannedLayer& layer, Convention convention);

/// A tensor as a framework holds it: "kernel" [5, 5, 32, 64] in Keras is "weight" [64, 32, 5, 5] in PyTorch.
struct FrameworkTensor {
    std::string role;
    Shape shape;

    bool operator==(const FrameworkTensor&) const = default;
};

/// The tensors that countParameters() counts for the layer.
std::vector<FrameworkTensor> frameworkTensors(const Plan& plan, const PlannedLayer& layer, Convention convention);

/// A sentence for each thing that the convention does to this model's count: running statistics, LSTM biases and
/// shared tensors.
std::vector<std::string> conventionNotes(const Plan& plan, Convention convention);

/// Values that training keeps beside the parameters, and that no convention counts among them.
struct TrainingState {
    std::int64_t optimizer = 0;
    std::int64_t average = 0;
};

TrainingState trainingState(const Plan& plan, const Training& training, Convention convention);

} // namespace strata
