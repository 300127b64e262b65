#include "layers/OnnxWriter.h"

#include <algorithm>
#include <numeric>

namespace strata {

std::string OnnxWriter::with(Channels channels, const OnnxValue& x)
{
    if (x.channels == channels || x.shape.size() == 1)
        return x.name;
    Dims order(x.shape.size() + 1);
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin() + 1, channels == Channels::First ? order.end() - 1 : order.begin() + 2, order.end());
    return transpose(x.name, order);
}

OnnxWriter::Names OnnxWriter::andBias(Names operands)
{
    if (layer().tensors.contains("bias"))
        operands.push_back(tensor("bias"));
    return operands;
}

std::string OnnxWriter::transpose(const std::string& x, Dims order)
{
    return add("Transpose", {x}, {{"perm", std::move(order)}});
}

std::string OnnxWriter::reshape(const std::string& x, Dims dims)
{
    dims.insert(dims.begin(), 0);
    return add("Reshape", {x, integers(dims)});
}

std::string OnnxWriter::slice(const std::string& x, std::int64_t axis, int start, int end, int step)
{
    return add("Slice", {x, integers({start}), integers({end}), integers({axis}), integers({step})});
}

std::string OnnxWriter::afterBatchSize(const Dims& dims)
{
    const std::string batch = add("Gather", {add("Shape", {inputs().front().name}), integers({0})});
    return add("Concat", {batch, integers(dims)}, {{"axis", std::int64_t{0}}});
}

std::string OnnxWriter::forEachSample(const std::string& role, const Shape& shape)
{
    return add("Expand",
               {tensor(role, batchDims(shape, Channels::Last, 1)), afterBatchSize(Dims(shape.begin(), shape.end()))});
}

OnnxWriter::Dims OnnxWriter::batchDims(const Shape& sample, Channels channels, std::int64_t batch)
{
    Dims dims(sample.begin(), sample.end());
    if (channels == Channels::First)
        std::rotate(dims.begin(), dims.end() - 1, dims.end());
    dims.insert(dims.begin(), batch);
    return dims;
}

OnnxWriter::Dims OnnxWriter::channelDims(const Shape& sample)
{
    Dims dims(sample.size(), 1);
    dims.front() = sample.back();
    return dims;
}

} // namespace strata
