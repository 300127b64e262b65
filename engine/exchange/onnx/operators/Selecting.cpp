#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Layouts.h"

#include <algorithm>

namespace strata::onnx {
namespace {

/// Takes items of the step's axis `cut.axis`. What lies within one part of a concatenation is taken from that part.
int slicedStep(Steps& steps, int step, Cut cut)
{
    const Step& from = steps[step];
    const Shape& shape = from.output;
    if (cut.count == shape[cut.axis])
        return step;
    const std::int64_t axis = cut.axis + 1 == shape.size() ? -1 : static_cast<std::int64_t>(cut.axis);
    if (from.merges("concat") && from.settings->integer("axis") == axis && from.output.size() <= 2) {
        Cut within = cut;
        for (const int part : from.inputs) {
            const int size = steps[part].output[cut.axis];
            if (within.start >= 0 && within.start + (cut.count - 1) * cut.step < size)
                return slicedStep(steps, part, within);
            within.start -= size;
        }
    }
    if (shape.size() == 2 && cut.axis == 0 && cut.count == 1) {
        const std::int64_t index = cut.start + 1 == shape.front() ? -1 : cut.start;
        return steps.add({step}, settingsOf("take").set("index", index));
    }
    return steps.add({step}, settingsOf("slice")
                                 .set("axis", axis)
                                 .set("start", cut.start)
                                 .set("count", cut.count)
                                 .set("step", cut.count == 1 ? 1 : cut.step));
}

/// The cut goes forwards, and takes something.
Flow sliced(Steps& steps, Flow x, const Cut& cut)
{
    requireWithinSample(x, cut.axis);
    const Axis& own = x.view[cut.axis];
    const Shape& shape = steps.shapeOf(x);
    // Queries, keys and values are the slowest part of the channels, and so each a stretch of them.
    if (own.size() == 1 && own.front().span() == shape.back() && (cut.step == 1 || cut.count == 1)) {
        const std::int64_t each = own.front().stride;
        return {slicedStep(steps, x.step, {shape.size() - 1, cut.start * each, cut.count * each}),
                resized(x.view, cut.axis, {cut.count, each}), x.batch};
    }
    const auto [whole, stored, stride] = isolated(steps, x, cut.axis);
    x.view = resized(whole.view, cut.axis, {cut.count, stride});
    x.step = slicedStep(steps, whole.step, {static_cast<std::size_t>(stored), cut.start, cut.count, cut.step});
    if (const int channels = steps.channelsOf(x); elementCount(steps.shapeOf(x)) == channels)
        x.step = withShape(steps, x.step, {channels});
    return x;
}

/// Parts the places into as few forward cuts as will do.
std::vector<Cut> cutsThrough(const Dims& places, std::size_t axis)
{
    std::vector<Cut> cuts;
    for (const std::int64_t place : places) {
        Cut* last = cuts.empty() ? nullptr : &cuts.back();
        if (last && last->count == 1 && place > last->start)
            last->step = place - last->start;
        if (last && place == last->start + last->count * last->step)
            ++last->count;
        else
            cuts.push_back({axis, place, 1});
    }
    return cuts;
}

Operand itemsAt(const Call& call, const Flow& x, std::size_t axis, const Dims& places)
{
    constexpr std::size_t mostSlices = 8;
    const std::int64_t size = x.dims()[axis];
    const std::vector<Cut> cuts = cutsThrough(places, axis);
    if (cuts.size() == 1 && cuts.front().count == size)
        return x;
    if (cuts.size() <= mostSlices) {
        Operands parts(cuts.size());
        std::ranges::transform(cuts, parts.begin(),
                               [&](const Cut& cut) { return cut.count == size ? x : sliced(call.steps, x, cut); });
        return call.run("Concat", parts, {{"axis", static_cast<std::int64_t>(axis)}});
    }
    Array choice{.dims = {std::ssize(places), size}};
    requireModest(choice.dims);
    choice.values.resize(countOf(choice.dims));
    for (std::size_t row = 0; row < places.size(); ++row)
        choice.values[row * size + places[row]] = 1;
    return denseAlong(call.steps, x, axis, choice, true);
}

Operand slice(Call& call)
{
    Flow x = call.flow(0);
    const std::vector<Cut> cuts = cutsOf(call);
    Dims dims = x.dims();
    for (const Cut& cut : cuts)
        dims[cut.axis] = cut.count;
    if (countOf(dims) == 0)
        return Array{.dims = dims};
    for (const Cut& cut : cuts) {
        if (cut.step < 0) {
            requireModest({cut.count});
            Dims places(cut.count);
            std::ranges::generate(places, [&, next = cut.start - cut.step]() mutable { return next += cut.step; });
            x = *itemsAt(call, x, cut.axis, places).flow;
        } else if (cut.count != x.dims()[cut.axis]) {
            x = sliced(call.steps, x, cut);
        }
    }
    return x;
}

Operand gather(Call& call)
{
    if (call.isFlow(1))
        throw InputError(
            "It looks values up by the model's input, as an embedding does, and Strata has no such layer.");
    const Array& indexes = call.constant(1);
    Dims dims = call.dims(0);
    const std::size_t axis = axisAmong(call.node.integer("axis"), dims.size());
    const Dims places = placesAmong(indexes.integers(), dims[axis]);
    dims.insert(dims.erase(dims.begin() + axis), indexes.dims.begin(), indexes.dims.end());
    return places.empty() ? Array{.dims = dims} : call.reshape(itemsAt(call, call.flow(0), axis, places), dims);
}

/// The first input as a list of the slices that GatherND and ScatterND can name, and those that they do name.
struct NamedSlices {
    Operand list;
    Array places;
};

NamedSlices namedSlicesOf(const Call& call)
{
    const Dims dims = call.dims(0);
    const Array& indexes = call.constant(1);
    const std::int64_t depth = indexes.dims.empty() ? 0 : indexes.dims.back();
    if (depth < 1 || depth > std::ssize(dims))
        throw InputError("Its indexes, of {}, do not fit a tensor of {}.", formatDims(indexes.dims), formatDims(dims));
    if (call.node.integer("batch_dims") != 0 || call.node.get<std::string>("reduction", "none") != "none")
        throw InputError("Strata takes this operator only without batch_dims or a reduction.");
    const Dims indexed(dims.begin(), dims.begin() + depth);
    const Dims strides = stridesOf(indexed);
    const Dims numbers = indexes.integers();
    Array places{{indexes.dims.begin(), indexes.dims.end() - 1}, std::vector<double>(numbers.size() / depth), true};
    for (std::int64_t at = 0; at < std::ssize(numbers); ++at) {
        const std::int64_t place = placesAmong({numbers[at]}, dims[at % depth]).front();
        places.values[at / depth] += static_cast<double>(place * strides[at % depth]);
    }
    Dims listed(dims.begin() + depth - 1, dims.end());
    listed.front() = countOf(indexed);
    return {call.reshape(call.operand(0), listed), places};
}

Operand gatherNd(Call& call)
{
    const NamedSlices slices = namedSlicesOf(call);
    return call.run("Gather", {slices.list, slices.places});
}

/// Picks each slice either from the input or from the updates.
Operand scatterNd(Call& call)
{
    const NamedSlices slices = namedSlicesOf(call);
    Dims dims = slices.list.dims();
    const std::int64_t count = dims.front();
    requireModest({count});
    Dims sources = axesFrom(0, count);
    const Dims places = slices.places.integers();
    for (std::int64_t at = 0; at < std::ssize(places); ++at)
        sources[places[at]] = count + at;
    dims.front() = std::ssize(places);
    const Operand both = call.run("Concat", {slices.list, call.reshape(call.operand(2), dims)});
    return call.reshape(call.run("Gather", {both, integerArray(sources)}), call.dims(0));
}

} // namespace

Operators selectingOperators()
{
    return {{"Slice", slice}, {"Gather", gather}, {"GatherND", gatherNd}, {"ScatterND", scatterNd}};
}

} // namespace strata::onnx
