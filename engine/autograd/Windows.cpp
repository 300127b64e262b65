#include "autograd/Operations.h"

namespace strata::ops {
namespace {

/// What a fused convolution reads: a batch norm's input with its table, or else plain values.
struct Operand {
    Operand(Tape& tape, const Variable& x, bool fromOrigin)
        : origin(fromOrigin ? *x.origin : Variable::Origin{.input = x.value}),
          spare(fromOrigin ? tape.array(origin.input.size()) : Slot())
    {
    }

    Variable::Origin origin;
    Slot spare;
};

Shape shapeAfter(const Variable& x, const Window& window, int channels)
{
    Shape shape = x.shapeWithChannels(channels);
    for (std::size_t axis = 0; axis < window.size(); ++axis)
        shape[axis + 1] = window[axis].output();
    return shape;
}

} // namespace

Variable convolve(Tape& tape, const Variable& x, const Window& window, const Variable& weight, const Variable& bias,
                  const Variable& addend)
{
    const Convolution sizes{.samples = x.shape.front(),
                            .window = window,
                            .inputChannels = x.channels(),
                            .outputChannels = weight.shape[0],
                            .groups = x.channels() / weight.shape[1]};
    const Shape shape = shapeAfter(x, window, sizes.outputChannels);
    const Slot y = tape.array(elementCount(shape));
    const Operand in(tape, x, !x.value);
    tape.add(&Backend::fusedConvolve, sizes, in.origin.rectify, in.origin.table, in.origin.input, in.spare,
             weight.value, bias.value, addend.value, y);

    return tape.result({x, weight, bias, addend}, y, shape, [=, &tape](Slot dy) {
        if (weight.needsGradient()) {
            const Operand kept(tape, x, x.origin.has_value());
            tape.add(&Backend::fusedWeightGradient, sizes, kept.origin.rectify, kept.origin.table, kept.origin.input,
                     kept.spare, dy, tape.accumulatorOf(weight), tape.accumulatorOf(bias));
        } else if (bias.needsGradient()) {
            tape.add(&Backend::addColumnSums, dy, tape.accumulatorOf(bias));
        }
        if (x.needsGradient()) {
            const Slot dx = tape.array(x.size());
            tape.add(&Backend::convolutionGradient, sizes, weight.value, dy, dx);
            tape.passBack(x, dx);
        }
        tape.passBack(addend, dy);
    });
}

Variable maxPool(Tape& tape, const Variable& x, const Window& window)
{
    const Pooling sizes{.samples = x.shape.front(), .window = window, .channels = x.channels()};
    const Shape shape = shapeAfter(x, window, x.channels());
    const Slot y = tape.array(elementCount(shape));
    const Slot winners = x.needsGradient() ? tape.array(y.size()) : Slot();
    tape.add(&Backend::maxPool, sizes, x.value, y, winners);

    return tape.result({x}, y, shape, [=, &tape](Slot dy) {
        const Slot dx = tape.array(x.size());
        tape.add(&Backend::maxPoolGradient, sizes, winners, dy, dx);
        tape.passBack(x, dx);
    });
}

Variable averagePool(Tape& tape, const Variable& x, const Window& window)
{
    const Pooling sizes{.samples = x.shape.front(), .window = window, .channels = x.channels()};
    const Shape shape = shapeAfter(x, window, x.channels());
    const Slot y = tape.array(elementCount(shape));
    tape.add(&Backend::averagePool, sizes, x.value, y);

    return tape.result({x}, y, shape, [=, &tape](Slot dy) {
        const Slot dx = tape.array(x.size());
        tape.add(&Backend::averagePoolGradient, sizes, dy, dx);
        tape.passBack(x, dx);
    });
}

Variable meanOverPositions(Tape& tape, const Variable& x)
{
    const float share = 1 / static_cast<float>(x.grid().positions);
    const Shape shape{x.shape.front(), x.channels()};
    const Slot y = tape.array(elementCount(shape));
    tape.add(&Backend::sumOverPositions, x.grid(), share, x.value, Slot(), y);

    return tape.result({x}, y, shape, [=, &tape](Slot dy) {
        const Slot dx = tape.array(x.size());
        tape.add(&Backend::spreadOverPositions, x.grid(), share, dy, Slot(), dx);
        tape.passBack(x, dx);
    });
}

} // namespace strata::ops
