#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Layouts.h"

#include <algorithm>

namespace strata::onnx {
namespace {

/// ONNX keeps each kind of tensor for both directions in one, with the gates in an order of its own.
struct Cell {
    std::string layer;
    /// Where each of ONNX's gates stands among Strata's.
    std::vector<int> gatePlaces;
    /// The roles that ONNX's two biases are added to.
    std::vector<std::string> biases;
    std::vector<std::string> activations;
};

Cell cellOf(const Node& node)
{
    if (node.op == "LSTM")
        return {"lstm", {0, 3, 1, 2}, {"bias", "bias"}, {"Sigmoid", "Tanh", "Tanh"}};
    return {"gru", {1, 0, 2}, {"bias_ih", "bias_hh"}, {"Sigmoid", "Tanh"}};
}

/// Adds the `part`th stretch of `packed` that is as long as `tensor`.
void addGates(const Cell& cell, const Tensor& packed, std::int64_t part, Tensor& tensor)
{
    const std::int64_t gate = std::ssize(tensor.values) / std::ssize(cell.gatePlaces);
    auto from = packed.values.begin() + part * std::ssize(tensor.values);
    for (const int place : cell.gatePlaces) {
        for (std::int64_t at = 0; at < gate; ++at)
            tensor.values[place * gate + at] += *from++;
    }
}

/// Gives the tensors by their roles, such as "weight_ih". `biases` may be empty.
Tensors unpacked(const Cell& cell, const Tensor& input, const Tensor& recurrent, const Tensor& biases)
{
    const bool ranked = input.shape.size() == 3 && recurrent.shape.size() == 3 && !recurrent.values.empty();
    const int directions = ranked ? input.shape[0] : 0;
    const int rows = ranked ? input.shape[1] : 0;
    const int units = rows / static_cast<int>(cell.gatePlaces.size());
    if ((directions != 1 && directions != 2) || rows % cell.gatePlaces.size() != 0 ||
        recurrent.shape != Shape{directions, rows, units} ||
        (!biases.values.empty() && biases.shape != Shape{directions, 2 * rows}))
        throw InputError("Its weights, of {} and {}, and its biases do not fit each other.", formatShape(input.shape),
                         formatShape(recurrent.shape));
    Tensors tensors;
    for (int direction = 0; direction < directions; ++direction) {
        const std::string suffix = direction == 0 ? "" : "_reverse";
        addGates(cell, input, direction, tensors["weight_ih" + suffix] = filledTensor({rows, input.shape[2]}, 0));
        addGates(cell, recurrent, direction, tensors["weight_hh" + suffix] = filledTensor({rows, units}, 0));
        for (int half = 0; half < 2; ++half) {
            Tensor& bias = tensors.emplace(cell.biases[half] + suffix, filledTensor({rows}, 0)).first->second;
            if (!biases.values.empty())
                addGates(cell, biases, 2 * direction + half, bias);
        }
    }
    return tensors;
}

void requirePlain(const Call& call, const Cell& cell, std::int64_t length)
{
    const Node& node = call.node;
    const auto activations = node.get<std::vector<std::string>>("activations");
    for (std::size_t at = 0; at < activations.size(); ++at) {
        if (activations[at] != cell.activations[at % cell.activations.size()])
            throw InputError("It has other activations than the usual sigmoid and tanh.");
    }
    if (node.op == "GRU" && node.integer("linear_before_reset") == 0)
        throw InputError(
            "It resets its state before the product. Strata's gru does so after it, as PyTorch's does, and "
            "Keras's with reset_after.");
    if (node.attributes.contains("clip") || node.integer("input_forget") != 0 || call.has(7) ||
        (call.has(4) && !call.constant(4).isAll(static_cast<double>(length))))
        throw InputError("Strata's {} has no clip, input_forget, sequence_lens or peepholes.", cell.layer);
    for (const std::size_t state : {5, 6}) {
        if (call.has(state) && !call.constant(state).isAll(0))
            throw InputError("Its first state is not zero.");
    }
}

Operand backwards(const Call& call, const Operand& x)
{
    const Array last = integerArray({-1});
    return call.run("Slice", {x, last, integerArray({INT32_MIN}), integerArray({0}), last});
}

Operand recurrence(Call& call)
{
    Steps& steps = call.steps;
    const Cell cell = cellOf(call.node);
    const bool isBatchFirst = call.node.integer("layout") != 0;
    const bool isReversed = call.node.get<std::string>("direction") == "reverse";
    Flow x = call.flow(0);
    if (x.view.size() != 3 || !x.view[isBatchFirst ? 0 : 1].empty())
        throw InputError("Its input, {}, is not steps, batch and features.", formatDims(x.dims()));
    x = isBatchFirst ? transposed(x, {1, 0, 2}) : x;
    x = isReversed ? *backwards(call, x).flow : x;
    const std::int64_t length = x.dims().front();
    requirePlain(call, cell, length);
    requireWithinSample(x, 0);
    x = channelledInAnyOrder(steps, x, 2);
    x = storedAs(steps, x, {x.view[0], plainAxis(steps.channelsOf(x))});

    const Array& input = call.constant(1);
    const Tensors tensors = unpacked(cell, inChannelOrder(input, 2, x.view[2]), call.constant(2).tensor(),
                                     call.has(3) ? call.constant(3).tensor() : Tensor());
    const std::int64_t directions = input.dims[0];
    const std::int64_t units = call.dims(2).back();
    Settings settings = settingsOf(cell.layer).set("units", units).set("bidirectional", directions == 2);

    // These are [steps, batch, directions, units] and [directions, batch, units].
    const Flow every{steps.add({x.step}, settings, tensors, input.origin), plainView({length, 1, directions, units}),
                     x.batch};
    const Flow last{steps.add({x.step}, settings.set("sequences", false), tensors, input.origin),
                    plainView({directions, 1, units}), x.batch};
    call.furtherOutputs = {isBatchFirst ? transposed(last, {1, 0, 2}) : last};
    return call.transpose(isReversed ? backwards(call, every) : every,
                          isBatchFirst ? Dims{1, 0, 2, 3} : Dims{0, 2, 1, 3});
}

} // namespace

Operators recurrentOperators()
{
    return {{"LSTM", recurrence}, {"GRU", recurrence}};
}

} // namespace strata::onnx
