#include "autograd/Operations.h"

namespace strata::ops {

Variable attend(Tape& tape, const Variable& projected, SelfAttention shape)
{
    const Slot y = tape.activations(projected.size() / 3);
    const Slot softmaxes = tape.array(2 * y.size() / shape.headSize);
    tape.addInAnyPrecision(&Backend::attend, shape, projected.value, y, softmaxes);

    return tape.result({projected}, y, projected.shapeWithChannels(shape.channels()), [=, &tape](Slot dy) {
        const Slot kept = tape.recomputed(projected);
        const Slot dProjected = tape.activations(projected.size());
        tape.addInAnyPrecision(&Backend::attentionGradient, shape, kept, y, softmaxes, dy, dProjected);
        tape.passBack(projected, dProjected);
    });
}

} // namespace strata::ops
