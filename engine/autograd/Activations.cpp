#include "autograd/Operations.h"

namespace strata::ops {

Variable activate(Tape& tape, const Variable& x, Activation function)
{
    const auto activated = [&tape, function](Slot from) {
        const Slot to = tape.inPlaceOf(from);
        tape.addInAnyPrecision(&Backend::activate, function, from, to);
        return to;
    };
    const Slot value = activated(x.value);

    Variable y = tape.result({x}, value, x.shape, [=, &tape](Slot dy) {
        const Slot kept = function.differentiatesOutput() ? value : x.remake ? tape.recomputed(x) : x.value;
        const Slot dx = tape.inPlaceOf(dy);
        tape.addInAnyPrecision(&Backend::activationGradient, function, kept, dy, dx);
        tape.passBack(x, dx);
    });
    if (!function.differentiatesOutput() && x.needsGradient())
        tape.offerRemake(y, [=, &tape] { return activated(x.remake ? tape.recomputed(x) : x.value); });
    return y;
}

Variable prelu(Tape& tape, const Variable& x, const Variable& slopes)
{
    const Slot y = tape.inPlaceOf(x.value);
    tape.add(&Backend::prelu, slopes.value, x.value, y);

    return tape.result({x, slopes}, y, x.shape, [=, &tape](Slot dy) {
        const Slot dx = tape.inPlaceOf(dy);
        tape.add(&Backend::preluGradient, slopes.value, x.value, dy, dx, tape.accumulatorOf(slopes));
        tape.passBack(x, dx);
    });
}

Variable softmax(Tape& tape, const Variable& x)
{
    const Slot y = tape.inPlaceOf(x.value);
    tape.add(&Backend::softmax, x.channels(), x.value, y);

    return tape.result({x}, y, x.shape, [=, &tape](Slot dy) {
        const Slot dx = tape.inPlaceOf(dy);
        tape.add(&Backend::softmaxGradient, x.channels(), y, dy, dx);
        tape.passBack(x, dx);
    });
}

Variable dropout(Tape& tape, const Variable& x, double rate, std::uint64_t stream)
{
    // The mask is drawn again for the backward pass rather than kept.
    const NoiseKey key{.stream = stream, .first = tape.share().first * (x.size() / tape.samples())};
    const auto masked = [&tape, rate, key](Slot from) {
        const Slot to = tape.inPlaceOf(from);
        tape.add(&Backend::dropOut, rate, key, from, to);
        return to;
    };
    return tape.result({x}, masked(x.value), x.shape, [=, &tape](Slot dy) { tape.passBack(x, masked(dy)); });
}

} // namespace strata::ops
