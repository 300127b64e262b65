#include "network/Layers.h"

namespace strata::layers {
namespace {

Pooling poolingOf(const Tape& tape, const PlannedLayer& layer)
{
    return {.samples = tape.samples(), .window = layer.window, .channels = layer.input.back()};
}

} // namespace

Variable maxPool(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    const Pooling shape = poolingOf(tape, layer);
    const Slot y = tape.batchOf(layer.output);
    const Slot winners = x.needsGradient() ? tape.batchOf(layer.output) : Slot();
    tape.add(&Backend::maxPool, shape, x.value, y, winners);

    return tape.output(layer, {x}, y, [=, &tape](Slot dy) {
        const Slot dx = tape.array(x.value.size());
        tape.add(&Backend::maxPoolGradient, shape, winners, dy, dx);
        tape.passBack(x, dx);
    });
}

Variable averagePool(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    const Pooling shape = poolingOf(tape, layer);
    const Slot y = tape.batchOf(layer.output);
    tape.add(&Backend::averagePool, shape, x.value, y);

    return tape.output(layer, {x}, y, [=, &tape](Slot dy) {
        const Slot dx = tape.array(x.value.size());
        tape.add(&Backend::averagePoolGradient, shape, dy, dx);
        tape.passBack(x, dx);
    });
}

Variable globalAveragePool(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    const Grid grid = gridOf(layer.input);
    const float share = 1 / static_cast<float>(grid.positions);
    const Slot y = tape.batchOf(layer.output);
    tape.add(&Backend::sumOverPositions, grid, share, x.value, Slot(), y);

    return tape.output(layer, {x}, y, [=, &tape](Slot dy) {
        const Slot dx = tape.array(x.value.size());
        tape.add(&Backend::spreadOverPositions, grid, share, dy, Slot(), dx);
        tape.passBack(x, dx);
    });
}

} // namespace strata::layers
