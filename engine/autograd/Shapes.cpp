#include "autograd/Operations.h"

#include <algorithm>
#include <numeric>

namespace strata::ops {

Variable reshape(Tape& tape, const Variable& x, Shape shape)
{
    // Only a weight needs an operation of its own, since the others' gradients are passed back as they are.
    if (x.accumulator)
        return tape.result({x}, x.value, std::move(shape), [=, &tape](Slot dy) { tape.passBack(x, dy); });
    Variable y = x;
    y.shape = std::move(shape);
    return y;
}

Variable swapAxes(Tape& tape, const Variable& x, int axis)
{
    Shape shape = x.shape;
    std::swap(shape[axis], shape[axis + 1]);
    const AxisSwap swap{.first = x.shape[axis],
                        .second = x.shape[axis + 1],
                        .inner = static_cast<int>(elementCount({shape.begin() + axis + 2, shape.end()}))};
    if (swap.first == 1 || swap.second == 1)
        return reshape(tape, x, shape);
    const Slot y = tape.array(x.size());
    tape.add(&Backend::swapAxes, swap, x.value, y);

    return tape.result({x}, y, shape, [=, &tape](Slot dy) {
        const Slot dx = tape.array(dy.size());
        tape.add(&Backend::swapAxes, swap.inverse(), dy, dx);
        tape.passBack(x, dx);
    });
}

Variable permute(Tape& tape, const Variable& x, const std::vector<int>& order)
{
    std::vector<int> axes(order.size());
    std::iota(axes.begin(), axes.end(), 0);
    Variable y = x;
    // Each swap brings the longest run of axes that already follow each other to its place.
    while (axes != order) {
        const auto [misplaced, wanted] = std::ranges::mismatch(axes, order);
        const auto run = std::ranges::find(axes, *wanted);
        const auto runEnd = std::mismatch(run, axes.end(), wanted).first;

        Shape shape = y.shape;
        const auto sizeOf = [&](auto axis) { return shape.begin() + (axis - axes.begin()); };
        const auto joined = [&](auto begin, auto end) {
            return std::accumulate(sizeOf(begin), sizeOf(end), 1, std::multiplies<>());
        };
        const Shape runs{shape.front(), joined(axes.begin() + 1, misplaced), joined(misplaced, run),
                         joined(run, runEnd), joined(runEnd, axes.end())};
        std::rotate(sizeOf(misplaced), sizeOf(run), sizeOf(runEnd));
        std::rotate(misplaced, run, runEnd);
        y = reshape(tape, swapAxes(tape, reshape(tape, y, runs), 2), shape);
    }
    return y;
}

Variable concatenate(Tape& tape, const std::vector<Variable>& parts)
{
    int width = 0;
    for (const Variable& part : parts)
        width += part.channels();
    const auto forEachPart = [=](auto use) {
        int first = 0;
        for (const Variable& part : parts) {
            use(part, Columns{.rowWidth = part.channels()}, Columns{.rowWidth = width, .first = first});
            first += part.channels();
        }
    };
    const Shape shape = parts.front().shapeWithChannels(width);
    const Slot y = tape.array(elementCount(shape));
    forEachPart([&](const Variable& part, Columns alone, Columns joined) {
        tape.add(&Backend::copyColumns, alone.rowWidth, alone, joined, part.value, y);
    });

    return tape.result(parts, y, shape, [=, &tape](Slot dy) {
        forEachPart([&](const Variable& part, Columns alone, Columns joined) {
            if (!part.needsGradient())
                return;
            const Slot dPart = tape.array(part.size());
            tape.add(&Backend::copyColumns, alone.rowWidth, joined, alone, dy, dPart);
            tape.passBack(part, dPart);
        });
    });
}

Variable repeat(Tape& tape, const Variable& weight, Shape shape)
{
    const Slot y = tape.array(elementCount(shape));
    tape.add(&Backend::fillRows, weight.value, y);

    return tape.result({weight}, y, std::move(shape),
                       [=, &tape](Slot dy) { tape.add(&Backend::addColumnSums, dy, tape.accumulatorOf(weight)); });
}

} // namespace strata::ops
