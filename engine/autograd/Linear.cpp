#include "autograd/Linear.h"

namespace strata::ops {

void Linear::apply(Tape& tape, Slot x, FusedOutputOf<Slot> y) const
{
    y.bias = bias.value;
    const MatrixProduct product{
        .rows = x.size() / inputs(), .columns = outputs(), .depth = inputs(), .transposeRight = true};
    tape.addInAnyPrecision(&Backend::fusedProduct, product, x, weight.value, y);
}

void Linear::inputGradient(Tape& tape, Slot dy, const FusedOutputOf<Slot>& dx) const
{
    const MatrixProduct product{.rows = dy.size() / outputs(), .columns = inputs(), .depth = outputs()};
    tape.addInAnyPrecision(&Backend::fusedProduct, product, dy, weight.value, dx);
}

void Linear::weightGradient(Tape& tape, Slot x, Slot dy) const
{
    const MatrixProduct product{
        .rows = outputs(), .columns = inputs(), .depth = x.size() / inputs(), .transposeLeft = true};
    if (weight.needsGradient() && x) {
        const Slot dWeight = tape.accumulatorOf(weight);
        tape.addInAnyPrecision(&Backend::fusedProductGradient, product, dy, x, dWeight, tape.accumulatorOf(bias));
    } else if (bias.needsGradient()) {
        tape.addInAnyPrecision(&Backend::addColumnSums, dy, tape.accumulatorOf(bias));
    }
}

} // namespace strata::ops
