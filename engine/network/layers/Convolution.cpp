#include "network/Layers.h"

namespace strata::layers {

Variable convolution(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    const Convolution shape{.samples = tape.samples(),
                            .window = layer.window,
                            .inputChannels = layer.input.back(),
                            .outputChannels = layer.output.back(),
                            .groups = static_cast<int>(layer.settings.integer("groups"))};
    const Slot weight = tape.tensor(layer, "weight");
    const Slot y = tape.batchOf(layer.output);
    tape.add(&Backend::convolve, shape, x.value, weight, tape.tensor(layer, "bias"), y);

    return tape.output(layer, {x}, y, [=, &tape, &layer](Slot dy) {
        if (const Slot dWeight = tape.gradient(layer, "weight"))
            tape.add(&Backend::convolutionWeightGradient, shape, x.again(), dy, dWeight);
        if (const Slot dBias = tape.gradient(layer, "bias"))
            tape.add(&Backend::addColumnSums, dy, dBias);
        if (!x.needsGradient())
            return;
        const Slot dx = tape.batchOf(layer.input);
        tape.add(&Backend::convolutionGradient, shape, weight, dy, dx);
        tape.passBack(x, dx);
    });
}

} // namespace strata::layers
