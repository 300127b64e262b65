#include "exchange/onnx/LstmWeights.h"

#include <array>

namespace strata::onnx {
namespace {

/// Where each of ONNX's gates stands among Strata's.
constexpr std::array gatePlaces{0, 3, 1, 2};
constexpr std::array suffixes{"", "_reverse"};

/// Adds the `part`th stretch of `packed` that is as long as `tensor`.
void addGates(const Array& packed, std::int64_t part, Tensor& tensor)
{
    const std::int64_t gate = std::ssize(tensor.values) / 4;
    auto from = packed.values.begin() + part * 4 * gate;
    for (const int place : gatePlaces) {
        for (std::int64_t at = 0; at < gate; ++at)
            tensor.values[place * gate + at] += static_cast<float>(*from++);
    }
}

Tensor zeros(const Dims& dims)
{
    return {{dims.begin(), dims.end()}, std::vector<float>(countOf(dims))};
}

} // namespace

Tensors unpackLstm(const Array& input, const Array& recurrent, const Array& biases)
{
    const bool ranked = input.dims.size() == 3 && recurrent.dims.size() == 3;
    const std::int64_t directions = ranked ? input.dims[0] : 0;
    const std::int64_t units = ranked ? recurrent.dims[2] : 0;
    if ((directions != 1 && directions != 2) || input.dims[1] != 4 * units ||
        recurrent.dims != Dims{directions, 4 * units, units} ||
        (!biases.values.empty() && biases.dims != Dims{directions, 8 * units}))
        throw InputError("Its weights, of {} and {}, and its biases do not fit each other.", formatDims(input.dims),
                         formatDims(recurrent.dims));
    Tensors tensors;
    for (int direction = 0; direction < directions; ++direction) {
        const std::string suffix = suffixes[direction];
        addGates(input, direction, tensors["weight_ih" + suffix] = zeros({4 * units, input.dims[2]}));
        addGates(recurrent, direction, tensors["weight_hh" + suffix] = zeros({4 * units, units}));
        Tensor& bias = tensors["bias" + suffix] = zeros({4 * units});
        for (int half = 0; half < 2 && !biases.values.empty(); ++half)
            addGates(biases, 2 * direction + half, bias);
    }
    return tensors;
}

} // namespace strata::onnx
