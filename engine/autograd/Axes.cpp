#include "autograd/Operations.h"

#include <memory>
#include <numeric>

namespace strata::ops {
namespace {

/// Counts the values at each position of the axis.
int valuesAfter(const Variable& x, int axis)
{
    return static_cast<int>(elementCount({x.shape.begin() + axis + 1, x.shape.end()}));
}

Shape withLength(Shape shape, int axis, int length)
{
    shape[axis] = length;
    return shape;
}

/// Copies `count` values of each row into a row of another width, whose other values are 0.
Variable movedColumns(Tape& tape, const Variable& x, int count, Columns source, Columns target, Shape shape)
{
    const auto moved = [&tape, count](Slot from, Columns read, Columns written) {
        const std::int64_t size = from.size() / read.rowWidth * written.rowWidth;
        const Slot to = count < written.rowWidth ? tape.zeros(size) : tape.array(size);
        tape.add(&Backend::copyColumns, count, read, written, from, to);
        return to;
    };
    return tape.result({x}, moved(x.value, source, target), std::move(shape),
                       [=, &tape](Slot dy) { tape.passBack(x, moved(dy, target, source)); });
}

/// Gives the table of a Gathering that applies the rule, or the transposed one that gives its gradient.
std::vector<float> gatherTable(const Gathering& gathering, const GatherRule& rule, Transpose transpose)
{
    const bool turned = transpose == Transpose::Yes;
    const auto forEachTerm = [&](auto use) {
        for (int result = 0; result < (turned ? gathering.sources : gathering.results); ++result) {
            for (const GatherTerm& term : rule(result)) {
                if (term.weight != 0)
                    use(turned ? term.position : result, turned ? result : term.position, term.weight);
            }
        }
    };
    std::vector<int> starts(gathering.results + 1);
    forEachTerm([&](int written, int /*read*/, float /*weight*/) { ++starts[written + 1]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    std::vector<float> table(starts.begin(), starts.end());
    table.resize(starts.size() + 2 * starts.back());
    forEachTerm([&](int written, int read, float weight) {
        float* entry = &table[starts.size() + 2 * starts[written]++];
        entry[0] = static_cast<float>(read);
        entry[1] = weight;
    });
    return table;
}

Slot gathered(Tape& tape, Slot from, Gathering gathering, const GatherRule& rule, Transpose transpose)
{
    const std::int64_t mostTerms = 2 * (transpose == Transpose::Yes ? gathering.sources : gathering.results);
    const Slot table = tape.array(gathering.results + 1 + 2 * mostTerms);
    // The first replay makes the table, since the editor records a step at every keystroke and never runs it.
    const auto upload = [=, entries = std::make_shared<std::vector<float>>()](Backend& backend, View room) {
        if (entries->empty())
            *entries = gatherTable(gathering, rule, transpose);
        backend.upload(*entries, room.slice(0, std::ssize(*entries)));
    };
    tape.add(upload, table);
    const Slot to = tape.array(from.size() / gathering.sources * gathering.results);
    tape.add(&Backend::gather, gathering, table, from, to);
    return to;
}

} // namespace

Variable slice(Tape& tape, const Variable& x, int axis, int first, int count, int step)
{
    const int length = x.shape[axis];
    if (count == length)
        return x;
    const int inner = valuesAfter(x, axis);
    const Columns within{.rowWidth = length * inner, .first = first * inner};
    const Shape shape = withLength(x.shape, axis, count);
    if (step == 1 || count == 1)
        return movedColumns(tape, x, count * inner, within, {.rowWidth = count * inner}, shape);

    // The stretch is filled up to whole steps, and each of those is then a row.
    const Variable steps = movedColumns(tape, x, ((count - 1) * step + 1) * inner, within,
                                        {.rowWidth = count * step * inner}, withLength(x.shape, axis, count * step));
    return movedColumns(tape, steps, inner, {.rowWidth = step * inner}, {.rowWidth = inner}, shape);
}

Variable padWithZeros(Tape& tape, const Variable& x, int axis, Padding padding)
{
    const int inner = valuesAfter(x, axis);
    const int count = x.shape[axis] * inner;
    const int length = padding.before + x.shape[axis] + padding.after;
    return movedColumns(tape, x, count, {.rowWidth = count},
                        {.rowWidth = length * inner, .first = padding.before * inner},
                        withLength(x.shape, axis, length));
}

Variable expand(Tape& tape, const Variable& x, int axis, int count)
{
    const Grid grid{.positions = count, .channels = valuesAfter(x, axis)};
    const Slot y = tape.array(x.size() * count);
    tape.add(&Backend::spreadOverPositions, grid, 1.0F, x.value, Slot(), y);

    return tape.result({x}, y, withLength(x.shape, axis, count), [=, &tape](Slot dy) {
        const Slot dx = tape.array(x.size());
        tape.add(&Backend::sumOverPositions, grid, 1.0F, dy, Slot(), dx);
        tape.passBack(x, dx);
    });
}

Variable reduce(Tape& tape, const Variable& x, int axis, Reduction reduction)
{
    const int length = x.shape[axis];
    const Grid grid{.positions = length, .channels = valuesAfter(x, axis)};
    const Shape shape = withLength(x.shape, axis, 1);
    if (reduction == Reduction::Max) {
        const int rows = static_cast<int>(x.size() / x.shape.front() / grid.sampleSize());
        const Variable image = reshape(tape, x, {x.shape.front(), rows, length, grid.channels});
        const Window wholeRows{{.input = rows}, {.input = length, .size = length, .stride = length}};
        return reshape(tape, maxPool(tape, image, wholeRows), shape);
    }

    const float factor = reduction == Reduction::Mean ? 1 / static_cast<float>(length) : 1;
    const Slot y = tape.array(elementCount(shape));
    tape.add(&Backend::sumOverPositions, grid, factor, x.value, Slot(), y);

    return tape.result({x}, y, shape, [=, &tape](Slot dy) {
        const Slot dx = tape.array(x.size());
        tape.add(&Backend::spreadOverPositions, grid, factor, dy, Slot(), dx);
        tape.passBack(x, dx);
    });
}

Variable gather(Tape& tape, const Variable& x, int axis, int length, const GatherRule& rule)
{
    const int sources = x.shape[axis];
    const int inner = valuesAfter(x, axis);
    const Slot y = gathered(tape, x.value, {sources, length, inner}, rule, Transpose::No);

    return tape.result({x}, y, withLength(x.shape, axis, length), [=, &tape](Slot dy) {
        tape.passBack(x, gathered(tape, dy, {length, sources, inner}, rule, Transpose::Yes));
    });
}

} // namespace strata::ops
