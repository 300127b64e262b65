#include "autograd/Operations.h"

namespace strata::ops {
namespace {

/// Either side may be a gate, with one value for each channel.
Slot multiplied(Tape& tape, Grid grid, Slot left, Slot right)
{
    if (left.size() < right.size())
        std::swap(left, right);
    const Slot result = tape.inPlaceOf(left);
    if (left.size() == right.size())
        tape.add(&Backend::multiply, left, right, result);
    else
        tape.add(&Backend::spreadOverPositions, grid, 1.0F, right, left, result);
    return result;
}

} // namespace

Variable add(Tape& tape, const Variable& left, const Variable& right)
{
    const Slot y = tape.inPlaceOf(left.value);
    tape.addInAnyPrecision(&Backend::combine, 1.0F, left.value, 1.0F, right.value, y);

    return tape.result({left, right}, y, left.shape, [=, &tape](Slot dy) {
        tape.passBack(left, dy);
        tape.passBack(right, dy);
    });
}

Variable multiply(Tape& tape, const Variable& left, const Variable& right)
{
    const Variable& whole = left.shape.size() < right.shape.size() ? right : left;
    const Grid grid = whole.grid();
    const Slot y = multiplied(tape, grid, left.value, right.value);

    return tape.result({left, right}, y, whole.shape, [=, &tape](Slot dy) {
        for (const auto& [side, other] : {std::pair(left, right), std::pair(right, left)}) {
            if (!side.needsGradient())
                continue;
            if (side.size() == dy.size()) {
                tape.passBack(side, multiplied(tape, grid, dy, other.value));
                continue;
            }
            const Slot dGate = tape.array(side.size());
            tape.add(&Backend::sumOverPositions, grid, 1.0F, dy, other.value, dGate);
            tape.passBack(side, dGate);
        }
    });
}

Variable rescale(Tape& tape, const Variable& x, float factor, float offset)
{
    const auto rescaled = [&tape, factor](Slot from, float added) {
        const Slot to = tape.inPlaceOf(from);
        const Slot addend = added == 0 ? from : tape.array(from.size());
        if (added != 0)
            tape.add(&Backend::fill, added, addend);
        tape.add(&Backend::combine, factor, from, added == 0 ? 0.0F : 1.0F, addend, to);
        return to;
    };
    return tape.result({x}, rescaled(x.value, offset), x.shape,
                       [=, &tape](Slot dy) { tape.passBack(x, rescaled(dy, 0)); });
}

Variable addWeight(Tape& tape, const Variable& x, const Variable& weight)
{
    return add(tape, x, repeat(tape, weight, x.shape));
}

} // namespace strata::ops
