#include "autograd/Operations.h"

#include <algorithm>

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

/// Where the windows tile the result, each position's cells are one matrix product, and need only be put in place.
Variable spreadIntoTiles(Tape& tape, const Variable& x, const Window& window, const Variable& weight,
                         const Variable& bias)
{
    const int axes = static_cast<int>(window.size());
    const int filters = weight.shape[1];
    const int width = static_cast<int>(weight.size() / x.channels());
    Variable matrix = swapAxes(tape, reshape(tape, weight, {x.channels(), filters, width / filters}), 1);
    matrix = swapAxes(tape, reshape(tape, matrix, {x.channels(), width}), 0);
    const Variable cells = linear(tape, x, matrix, bias ? repeat(tape, bias, {width}) : bias);

    Shape tiles(x.shape.begin(), x.shape.end() - 1);
    Shape shape = x.shapeWithChannels(filters);
    std::vector<int> order{0};
    for (int axis = 1; axis <= axes; ++axis) {
        tiles.push_back(window[axis - 1].size);
        shape[axis] = window[axis - 1].input;
        order.insert(order.end(), {axis, axes + axis});
    }
    tiles.push_back(filters);
    order.push_back(2 * axes + 1);
    return reshape(tape, permute(tape, reshape(tape, cells, tiles), order), shape);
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
            // After a reshape, the channels may no longer be those that were normalised.
            const Operand kept(tape, x, x.origin && x.origin->table.size() == NormalisationRows * x.channels());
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

Variable convolveTransposed(Tape& tape, const Variable& x, const Window& window, int groups, const Variable& weight,
                            const Variable& bias)
{
    const auto tiles = [](const WindowAxis& axis) { return axis.size == axis.stride && axis.padding == Padding{}; };
    if (groups == 1 && std::ranges::all_of(window, tiles))
        return spreadIntoTiles(tape, x, window, weight, bias);

    const Convolution sizes{.samples = x.shape.front(),
                            .window = window,
                            .inputChannels = weight.shape[1] * groups,
                            .outputChannels = x.channels(),
                            .groups = groups};
    Shape shape = x.shapeWithChannels(sizes.inputChannels);
    std::ranges::transform(window, shape.begin() + 1, &WindowAxis::input);
    const Slot y = tape.array(elementCount(shape));
    tape.add(&Backend::convolutionGradient, sizes, weight.value, x.value, y);

    const Variable spread = tape.result({x, weight}, y, shape, [=, &tape](Slot dy) {
        if (weight.needsGradient()) {
            const Slot kept = tape.recomputed(x);
            tape.add(&Backend::convolutionWeightGradient, sizes, dy, kept, tape.accumulatorOf(weight));
        }
        if (x.needsGradient()) {
            const Slot dx = tape.array(x.size());
            tape.add(&Backend::convolve, sizes, dy, weight.value, Slot(), dx);
            tape.passBack(x, dx);
        }
    });
    return bias ? addWeight(tape, spread, bias) : spread;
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
    const Shape rows{x.shape.front(), static_cast<int>(x.grid().positions), x.channels()};
    return reshape(tape, reduce(tape, reshape(tape, x, rows), 1, Reduction::Mean), {x.shape.front(), x.channels()});
}

} // namespace strata::ops
