#include "autograd/Linear.h"

namespace strata::ops {

void Linear::apply(Tape& tape, Slot x, Slot y, Result result) const
{
    if (bias)
        tape.add(&Backend::fillRows, bias.value, y);
    const MatrixProduct product{.rows = x.size() / inputs(),
                                .columns = outputs(),
                                .depth = inputs(),
                                .transposeRight = true,
                                .accumulate = bias || result == Result::Added};
    tape.add(&Backend::multiplyMatrices, product, x, weight.value, y);
}

void Linear::inputGradient(Tape& tape, Slot dy, Slot dx, Result result) const
{
    const MatrixProduct product{
        .rows = dx.size() / inputs(), .columns = inputs(), .depth = outputs(), .accumulate = result == Result::Added};
    tape.add(&Backend::multiplyMatrices, product, dy, weight.value, dx);
}

void Linear::weightGradient(Tape& tape, Slot x, Slot dy) const
{
    const MatrixProduct product{.rows = outputs(),
                                .columns = inputs(),
                                .depth = x.size() / inputs(),
                                .transposeLeft = true,
                                .accumulate = true};
    if (weight.needsGradient() && x)
        tape.add(&Backend::multiplyMatrices, product, dy, x, tape.accumulatorOf(weight));
    if (bias.needsGradient())
        tape.add(&Backend::addColumnSums, dy, tape.accumulatorOf(bias));
}

} // namespace strata::ops
