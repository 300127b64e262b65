#include "network/Layers.h"

namespace strata::layers {
namespace {

Variable rearranged(Tape& tape, const PlannedLayer& layer, const Variable& x, AxisSwap swap)
{
    if (swap.first == 1 || swap.second == 1)
        return x;
    const Slot y = tape.batchOf(layer.output);
    tape.add(&Backend::swapAxes, swap, x.value, y);

    return tape.output(layer, {x}, y, [=, &tape](Slot dy) {
        const Slot dx = tape.array(dy.size());
        tape.add(&Backend::swapAxes, swap.inverse(), dy, dx);
        tape.passBack(x, dx);
    });
}

} // namespace

Variable flatten(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    if (layer.settings.text("order") == "channels_last")
        return x;
    const Grid grid = gridOf(layer.input);
    return rearranged(tape, layer, x, {.first = static_cast<int>(grid.positions), .second = grid.channels});
}

Variable columns(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    return rearranged(tape, layer, x, {.first = layer.input[0], .second = layer.input[1], .inner = layer.input[2]});
}

} // namespace strata::layers
