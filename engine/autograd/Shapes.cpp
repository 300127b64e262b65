#include "autograd/Operations.h"

#include <algorithm>

namespace strata::ops {
namespace {

using GatherTerms = std::vector<std::vector<GatherTerm>>;

Slot gathered(Tape& tape, Slot from, Grid grid, const GatherTerms& results)
{
    const std::size_t terms = std::max<std::size_t>(std::ranges::max(results, {}, std::ranges::size).size(), 1);
    std::vector<float> entries(results.size() * terms * 2);
    for (std::size_t result = 0; result < results.size(); ++result) {
        float* entry = &entries[result * terms * 2];
        for (const GatherTerm& term : results[result]) {
            *entry++ = static_cast<float>(term.position);
            *entry++ = term.weight;
        }
    }
    const Slot table = tape.array(std::ssize(entries));
    tape.add(&Backend::upload, entries, table);

    const Gathering gathering{.sources = static_cast<int>(grid.positions),
                              .results = static_cast<int>(results.size()),
                              .channels = grid.channels,
                              .terms = static_cast<int>(terms)};
    const Slot to = tape.array(from.size() / gathering.sources * gathering.results);
    tape.add(&Backend::gather, gathering, table, from, to);
    return to;
}

} // namespace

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

Variable sliceChannels(Tape& tape, const Variable& x, int first, int count)
{
    const Columns alone{.rowWidth = count};
    const Columns within{.rowWidth = x.channels(), .first = first};
    const Slot y = tape.array(x.size() / x.channels() * count);
    tape.add(&Backend::copyColumns, count, within, alone, x.value, y);

    return tape.result({x}, y, x.shapeWithChannels(count), [=, &tape](Slot dy) {
        const Slot dx = tape.zeros(x.size());
        tape.add(&Backend::copyColumns, count, alone, within, dy, dx);
        tape.passBack(x, dx);
    });
}

Variable stack(Tape& tape, const std::vector<Variable>& parts)
{
    const int count = static_cast<int>(parts.size());
    Shape shape = parts.front().shape;
    shape.insert(shape.begin(), count);
    const Columns row{.rowWidth = shape.back()};
    const Slot y = tape.array(elementCount(shape));
    for (int index = 0; index < count; ++index)
        tape.add(&Backend::copyColumns, row.rowWidth, row, row, parts[index].value, y.part(index, count));

    return tape.result(parts, y, shape, [=, &tape](Slot dy) {
        for (int index = 0; index < count; ++index)
            tape.passBack(parts[index], dy.part(index, count));
    });
}

Variable select(Tape& tape, const Variable& x, int index)
{
    const int count = x.shape.front();
    return tape.result({x}, x.value.part(index, count), {x.shape.begin() + 1, x.shape.end()}, [=, &tape](Slot dy) {
        const Slot sum = tape.accumulatorOf(x).part(index, count);
        tape.add(&Backend::combine, 1.0F, sum, 1.0F, dy, sum);
    });
}

Variable gather(Tape& tape, const Variable& x, const GatherTerms& results)
{
    const int count = static_cast<int>(results.size());
    const Slot y = gathered(tape, x.value, x.grid(), results);

    return tape.result({x}, y, {x.shape.front(), count, x.channels()}, [=, &tape](Slot dy) {
        GatherTerms transposed(x.grid().positions);
        for (int result = 0; result < count; ++result) {
            for (const GatherTerm& term : results[result])
                transposed[term.position].push_back({result, term.weight});
        }
        tape.passBack(x, gathered(tape, dy, {count, x.channels()}, transposed));
    });
}

} // namespace strata::ops
