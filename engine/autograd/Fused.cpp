#include "autograd/Fused.h"

namespace strata::ops {

Shape shapeAfter(const Variable& x, const Window& window, int channels)
{
    Shape shape = x.shapeWithChannels(channels);
    for (std::size_t axis = 0; axis < window.size(); ++axis)
        shape[axis + 1] = window[axis].output();
    return shape;
}

Slot winnersFor(Tape& tape, const Window& window, Slot y)
{
    constexpr double mostExactInBf16 = 256;
    double taps = 1;
    for (const WindowAxis& axis : window)
        taps *= axis.size;
    return taps <= mostExactInBf16 ? tape.activations(y.size()) : tape.array(y.size());
}

FusedInputOf<Slot> withSpare(Tape& tape, FusedInputOf<Slot> reading)
{
    reading.spare = tape.spare(reading.values.size());
    return reading;
}

FusedInputOf<Slot> inputOf(Tape& tape, const Variable& x)
{
    return x.value ? FusedInputOf<Slot>{x.value} : withSpare(tape, *x.origin);
}

FusedInputOf<Slot> keptInputOf(Tape& tape, const Variable& x)
{
    // After a reshape, the channels may no longer be those that were normalised.
    if (x.origin && x.origin->table.size() == NormalisationRows * x.channels())
        return withSpare(tape, *x.origin);
    return {tape.recomputed(x)};
}

FusedOutputOf<Slot> outputOf(Slot y, const Epilogue& epilogue, const Variable& bias)
{
    return {y, bias.value, epilogue.table, epilogue.addend.value, epilogue.activation};
}

Slot passBackThrough(Tape& tape, const Epilogue& epilogue, Slot y, Slot dy)
{
    if (epilogue.activation) {
        const Slot arriving = std::exchange(dy, tape.inPlaceOf(dy));
        tape.addInAnyPrecision(&Backend::activationGradient, *epilogue.activation, y, arriving, dy);
    }
    tape.passBack(epilogue.addend, dy);
    return dy;
}

void passBackInto(Tape& tape, const Variable& x, const std::function<void(const FusedOutputOf<Slot>&)>& write)
{
    const FusedOutputOf<Slot> dx{.values = tape.arrayFor(x.shape), .addend = tape.takeGradient(x)};
    write(dx);
    tape.passBack(x, dx.values);
}

} // namespace strata::ops
