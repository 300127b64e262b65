#pragma once

#include "autograd/Tape.h"

namespace strata::ops {

/// The instructions of y = x · weightᵀ + bias for each row of x, from which linear() and lstm() are made.
struct Linear {
    enum class Result { Replaced, Added };

    /// Only a product without a bias can be added.
    void apply(Tape& tape, Slot x, Slot y, Result result = Result::Replaced) const;
    void inputGradient(Tape& tape, Slot dy, Slot dx, Result result = Result::Replaced) const;
    void weightGradient(Tape& tape, Slot x, Slot dy) const;

    int inputs() const { return weight.shape.back(); }
    int outputs() const { return weight.shape.front(); }

    Variable weight;
    /// It is optional.
    Variable bias;
};

} // namespace strata::ops
