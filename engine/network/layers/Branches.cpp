#include "network/Layers.h"

namespace strata::layers {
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

Variable product(Tape& tape, const PlannedLayer& layer, const Variable& left, const Variable& right)
{
    const Grid grid = gridOf(layer.output);
    return tape.output(layer, {left, right}, multiplied(tape, grid, left.value, right.value), [=, &tape](Slot dy) {
        for (const auto& [side, other] : {std::pair(left, right), std::pair(right, left)}) {
            if (!side.needsGradient())
                continue;
            if (side.value.size() == dy.size()) {
                tape.passBack(side, multiplied(tape, grid, dy, other.value));
                continue;
            }
            const Slot dGate = tape.array(side.value.size());
            tape.add(&Backend::sumOverPositions, grid, 1.0F, dy, other.value, dGate);
            tape.passBack(side, dGate);
        }
    });
}

Variable concatenation(Tape& tape, const PlannedLayer& layer, const std::vector<Variable>& parts)
{
    const Slot y = tape.batchOf(layer.output);
    const auto forEachPart = [parts, width = layer.output.back(), rows = y.size() / layer.output.back()](auto use) {
        int first = 0;
        for (const Variable& part : parts) {
            const int channels = static_cast<int>(part.value.size() / rows);
            use(part, Columns{.rowWidth = channels}, Columns{.rowWidth = width, .first = first});
            first += channels;
        }
    };
    forEachPart([&](const Variable& part, Columns alone, Columns joined) {
        tape.add(&Backend::copyColumns, alone.rowWidth, alone, joined, part.value, y);
    });

    return tape.output(layer, parts, y, [=, &tape](Slot dy) {
        forEachPart([&](const Variable& part, Columns alone, Columns joined) {
            if (!part.needsGradient())
                return;
            const Slot dPart = tape.array(part.value.size());
            tape.add(&Backend::copyColumns, alone.rowWidth, joined, alone, dy, dPart);
            tape.passBack(part, dPart);
        });
    });
}

} // namespace

Variable sum(Tape& tape, const PlannedLayer& layer, const Variable& left, const Variable& right)
{
    const Slot y = tape.inPlaceOf(left.value);
    tape.add(&Backend::combine, 1.0F, left.value, 1.0F, right.value, y);

    return tape.output(layer, {left, right}, y, [=, &tape](Slot dy) {
        tape.passBack(left, dy);
        tape.passBack(right, dy);
    });
}

Variable branches(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    std::vector<Variable> results;
    results.reserve(layer.lists.size());
    for (const std::vector<PlannedLayer>& branch : layer.lists)
        results.push_back(stack(tape, branch, x));

    const std::string& merge = layer.settings.text("merge");
    if (merge == "concat")
        return concatenation(tape, layer, results);
    Variable y = results.front();
    for (auto next = results.begin() + 1; next != results.end(); ++next)
        y = merge == "add" ? sum(tape, layer, y, *next) : product(tape, layer, y, *next);
    return y;
}

} // namespace strata::layers
