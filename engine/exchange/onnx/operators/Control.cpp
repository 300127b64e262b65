#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Axes.h"
#include "exchange/onnx/tracing/Tracer.h"

#include <algorithm>
#include <cmath>

namespace strata::onnx {
namespace {

constexpr std::size_t longestSequence = 1024;

Operand shapeOfTensor(Call& call)
{
    const Dims dims = call.dims(0);
    const auto place = [&, rank = std::ssize(dims)](std::int64_t index) {
        return dims.begin() + std::clamp<std::int64_t>(index < 0 ? index + rank : index, 0, rank);
    };
    const auto begin = place(call.node.integer("start"));
    return integerArray({begin, std::max(begin, place(call.node.integer("end", INT32_MAX)))});
}

Array wholeNumber(std::int64_t value)
{
    return {.values = {static_cast<double>(value)}, .whole = true};
}

Operand sizeOfTensor(Call& call)
{
    return wholeNumber(countOf(call.dims(0)));
}

/// Also gives a sequence.
Operand firstInput(Call& call)
{
    return call.inputs.empty() ? Operand() : call.inputs.front();
}

Operand castLike(Call& call)
{
    const bool isWhole = !call.isFlow(1) && call.constant(1).whole;
    return call.run("Cast", {call.operand(0)},
                    {{"to", static_cast<std::int64_t>(isWhole ? ElementType::Int64 : ElementType::Float)}});
}

const Graph& bodyOf(const Node& node, const std::string& attribute)
{
    const auto body = node.get<std::shared_ptr<Graph>>(attribute);
    if (!body)
        throw InputError("It lacks its {}.", attribute);
    return *body;
}

Operand giveAll(Call& call, Operands outputs)
{
    if (outputs.empty())
        throw InputError("It gives nothing.");
    call.furtherOutputs.assign(outputs.begin() + 1, outputs.end());
    return std::move(outputs.front());
}

Operand choose(Call& call)
{
    return giveAll(call, call.tracer.runBody(
                             bodyOf(call.node, call.constant(0).number() != 0 ? "then_branch" : "else_branch"), {}));
}

/// Runs the body as often as its constants say, which unrolls it.
Operand loop(Call& call)
{
    const Graph& body = bodyOf(call.node, "body");
    if (call.inputs.size() < 2 || body.outputs.size() + 1 != call.inputs.size())
        throw InputError("It collects an output from every turn, which Strata does not.");
    const double turns = call.has(0) ? call.constant(0).number() : HUGE_VAL;
    Operands state(call.inputs.begin() + 1, call.inputs.end());
    if (!call.has(1))
        state.front() = wholeNumber(1);
    for (std::int64_t turn = 0; static_cast<double>(turn) < turns; ++turn) {
        if (!state.front().constant)
            throw InputError("How often it runs depends on the model's input.");
        if (state.front().constant->number() == 0)
            break;
        state.emplace(state.begin(), wholeNumber(turn));
        state = call.tracer.runBody(body, state);
    }
    return giveAll(call, {state.begin() + 1, state.end()});
}

Operand sequenceOf(Operands items)
{
    if (items.size() > longestSequence ||
        !std::ranges::all_of(items, [](const Operand& item) { return item.items.empty(); }))
        throw InputError("Strata takes sequences of up to {} tensors.", longestSequence);
    Operand sequence;
    sequence.items = std::move(items);
    return sequence;
}

Operand sequenceConstruct(Call& call)
{
    return sequenceOf(call.inputs);
}

std::int64_t positionAt(const Call& call, std::size_t input)
{
    return scalarArray(call.constant(input).number()).integers().front();
}

Operand sequenceInsert(Call& call)
{
    Operands items = firstInput(call).items;
    const std::int64_t position = call.has(2) ? positionAt(call, 2) : std::ssize(items);
    const std::int64_t place =
        position == std::ssize(items) ? position : placesAmong({position}, std::ssize(items)).front();
    items.insert(items.begin() + place, call.operand(1));
    return sequenceOf(std::move(items));
}

Operand sequenceAt(Call& call)
{
    const Operands items = firstInput(call).items;
    return items[placesAmong({positionAt(call, 1)}, std::ssize(items)).front()];
}

Operand sequenceLength(Call& call)
{
    return wholeNumber(std::ssize(firstInput(call).items));
}

Operand concatFromSequence(Call& call)
{
    Operands items = firstInput(call).items;
    const std::int64_t axis = call.node.integer("axis");
    if (call.node.integer("new_axis") != 0) {
        for (Operand& item : items)
            item = call.run("Unsqueeze", {item}, {{"axes", Dims{axis}}});
    }
    return call.run("Concat", std::move(items), {{"axis", axis}});
}

/// Cuts the first input into parts of the given `lengths`, or if those are none, of `each` items.
Operands partsOf(const Call& call, Dims lengths, std::int64_t each)
{
    const std::int64_t axis = call.node.integer("axis");
    const std::int64_t size = call.dims(0)[axisAmong(axis, call.dims(0).size())];
    if (lengths.empty()) {
        for (std::int64_t left = size; left > 0 && lengths.size() <= longestSequence; left -= each)
            lengths.push_back(std::min(left, each));
    }
    Operands parts;
    std::int64_t start = 0;
    for (const std::int64_t length : lengths) {
        if (length < 0 || length > size - start || parts.size() == longestSequence)
            break;
        parts.push_back(call.slice(call.operand(0), axis, start, start + length));
        start += length;
    }
    if (start != size || parts.size() != lengths.size())
        throw InputError("Its parts are too many, or do not add up to {}.", size);
    return parts;
}

Operand split(Call& call)
{
    const std::int64_t size = call.dims(0)[axisAmong(call.node.integer("axis"), call.dims(0).size())];
    const std::int64_t count = std::max<std::int64_t>(std::ssize(call.node.outputs), 1);
    return giveAll(call, partsOf(call, call.integers(1, "split"), ceilDivide(size, count)));
}

Operand splitToSequence(Call& call)
{
    const bool lists = call.has(1) && !call.dims(1).empty();
    const std::int64_t each = call.has(1) && !lists ? positionAt(call, 1) : 1;
    Operands parts = partsOf(call, lists ? call.integers(1) : Dims(), std::max<std::int64_t>(each, 1));
    if (!call.has(1) && call.node.integer("keepdims", 1) == 0) {
        for (Operand& part : parts)
            part = call.run("Squeeze", {part}, {{"axes", Dims{call.node.integer("axis")}}});
    }
    return sequenceOf(std::move(parts));
}

} // namespace

Operators controlOperators()
{
    return {{"Shape", shapeOfTensor},
            {"Size", sizeOfTensor},
            {"Identity", firstInput},
            {"CastLike", castLike},
            {"If", choose},
            {"Loop", loop},
            {"SequenceEmpty", sequenceConstruct},
            {"SequenceConstruct", sequenceConstruct},
            {"SequenceInsert", sequenceInsert},
            {"SequenceAt", sequenceAt},
            {"SequenceLength", sequenceLength},
            {"ConcatFromSequence", concatFromSequence},
            {"Split", split},
            {"SplitToSequence", splitToSequence}};
}

} // namespace strata::onnx
