#pragma once

#include "network/Tape.h"

namespace strata::layers {

/// y = x · weightᵀ + bias for each row of x: a dense layer, or one of an LSTM's two products.
class Linear {
public:
    enum class Result { Replaced, Added };

    /// The layer need not have the bias.
    Linear(const Tape& tape, const PlannedLayer& layer, const std::string& weightRole, const std::string& biasRole,
           int inputs);

    /// Only a product without a bias can be added.
    void apply(Tape& tape, Slot x, Slot y, Result result = Result::Replaced) const;
    void inputGradient(Tape& tape, Slot dy, Slot dx, Result result = Result::Replaced) const;
    void weightGradient(Tape& tape, Slot x, Slot dy) const;

private:
    Slot m_weight, m_bias, m_dWeight, m_dBias;
    std::int64_t m_inputs;
    std::int64_t m_outputs;
};

} // namespace strata::layers
