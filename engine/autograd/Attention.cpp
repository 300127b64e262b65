#include "autograd/Operations.h"

namespace strata::ops {

Variable attend(Tape& tape, const Variable& projected, SelfAttention shape)
{
    const Slot y = tape.array(projected.size() / 3);
    const Slot softmaxes = tape.array(2 * y.size() / shape.headSize);
    tape.add(&Backend::attend, shape, projected.value, y, softmaxes);

    return tape.result({projected}, y, projected.shapeWithChannels(shape.channels()), [=, &tape](Slot dy) {
        const Slot dProjected = tape.array(projected.size());
        tape.add(&Backend::attentionGradient, shape, projected.value, y, softmaxes, dy, dProjected);
        tape.passBack(projected, dProjected);
    });
}

} // namespace strata::ops
