#pragma once

#include "autograd/Tape.h"

namespace strata::ops {

/// The instructions of y = x · weightᵀ + bias for each row of x, from which linear() and recur() are made.
struct Linear {
    void apply(Tape& tape, Slot x, FusedOutputOf<Slot> y) const;
    void inputGradient(Tape& tape, Slot dy, const FusedOutputOf<Slot>& dx) const;
    /// Without an x, only the bias gets a gradient.
    void weightGradient(Tape& tape, Slot x, Slot dy) const;

    int inputs() const { return weight.shape.back(); }
    int outputs() const { return weight.shape.front(); }

    Variable weight;
    /// It is optional.
    Variable bias;
};

} // namespace strata::ops
