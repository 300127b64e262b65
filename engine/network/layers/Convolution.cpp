#include "network/Layers.h"

namespace strata::layers {
namespace {

/// What a fused operation reads: a batch norm's input with its table, or else plain values.
struct Operand {
    Operand(Tape& tape, const Variable& x, bool fromOrigin)
        : origin(fromOrigin ? *x.origin : Variable::Origin{.input = x.value}),
          spare(fromOrigin ? tape.array(origin.input.size()) : Slot())
    {
    }

    Variable::Origin origin;
    Slot spare;
};

} // namespace

Convolution convolutionOf(const Tape& tape, const PlannedLayer& layer)
{
    return {.samples = tape.samples(),
            .window = layer.window,
            .inputChannels = layer.input.back(),
            .outputChannels = layer.output.back(),
            .groups = static_cast<int>(layer.settings.integer("groups"))};
}

Variable convolutionPlus(Tape& tape, const PlannedLayer& layer, const Variable& x, const Variable& addend)
{
    const Convolution shape = convolutionOf(tape, layer);
    const Slot weight = tape.tensor(layer, "weight");
    const Slot y = tape.batchOf(layer.output);
    const Operand in(tape, x, !x.value);
    tape.add(&Backend::fusedConvolve, shape, in.origin.rectify, in.origin.table, in.origin.input, in.spare, weight,
             tape.tensor(layer, "bias"), addend.value, y);

    return tape.output(layer, {x, addend}, y, [=, &tape, &layer](Slot dy) {
        if (const Slot dWeight = tape.gradient(layer, "weight")) {
            const Operand kept(tape, x, x.origin.has_value());
            tape.add(&Backend::fusedWeightGradient, shape, kept.origin.rectify, kept.origin.table, kept.origin.input,
                     kept.spare, dy, dWeight, tape.gradient(layer, "bias"));
        }
        if (x.needsGradient()) {
            const Slot dx = tape.batchOf(layer.input);
            tape.add(&Backend::convolutionGradient, shape, weight, dy, dx);
            tape.passBack(x, dx);
        }
        tape.passBack(addend, dy);
    });
}

Variable convolution(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    return convolutionPlus(tape, layer, x, {});
}

} // namespace strata::layers
