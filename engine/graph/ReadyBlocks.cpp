#include "graph/ReadyBlocks.h"

#include "layers/Catalogue.h"

#include <algorithm>

namespace strata {

namespace {

constexpr int usualChannels = 32;

int channelsOf(const Shape& shape)
{
    return shape.empty() ? usualChannels : shape.back();
}

Layer dense(std::int64_t units)
{
    Layer layer = makeLayer("dense");
    layer.settings.set("units", units);
    return layer;
}

/// Has no bias, as a batch norm follows.
Layer weighted(const Shape& input, std::int64_t outputs, std::int64_t kernel)
{
    Layer layer = input.size() == 1 ? dense(outputs) : makeLayer("conv");
    if (layer.type() == "conv")
        layer.settings.set("filters", outputs).set("kernel", kernel);
    layer.settings.set("bias", false);
    return layer;
}

Layer block(std::string name, Layers layers)
{
    Layer layer = makeLayer("block");
    layer.name = std::move(name);
    layer.lists = {std::move(layers)};
    return layer;
}

Layer branches(std::string name, std::string merge, std::vector<Layers> lists)
{
    Layer layer = makeLayer("branches");
    layer.name = std::move(name);
    layer.settings.set("merge", std::move(merge));
    layer.lists = std::move(lists);
    return layer;
}

Layer residual(std::string name, Layers body)
{
    return block(std::move(name), {branches("unit", "add", {std::move(body), {}}), makeLayer("relu")});
}

Layer convNormActivation(const Shape& input)
{
    const int filters = std::max(channelsOf(input), usualChannels);
    return block("conv_block", {weighted(input, filters, 3), makeLayer("batch_norm"), makeLayer("relu")});
}

Layer basicResidual(const Shape& input)
{
    const Layer layer = weighted(input, channelsOf(input), 3);
    const Layer norm = makeLayer("batch_norm");
    return residual("basic", {layer, norm, makeLayer("relu"), layer, norm});
}

Layer bottleneckResidual(const Shape& input)
{
    const int channels = channelsOf(input);
    const int narrow = ceilDivide(channels, 4);
    const Layer norm = makeLayer("batch_norm");
    const Layer relu = makeLayer("relu");
    return residual("bottleneck", {weighted(input, narrow, 1), norm, relu, weighted(input, narrow, 3), norm, relu,
                                   weighted(input, channels, 1), norm});
}

Layer squeezeAndExcitation(const Shape& input)
{
    const int channels = channelsOf(input);
    Layers gate{dense(std::max(channels / 16, 4)), makeLayer("relu"), dense(channels), makeLayer("sigmoid")};
    if (input.size() != 1)
        gate.insert(gate.begin(), makeLayer("global_avg_pool"));
    return branches("excite", "multiply", {{}, std::move(gate)});
}

/// One number where all axes agree, as a person would write it.
Value sizes(const std::vector<int>& byAxis)
{
    if (std::ranges::count(byAxis, byAxis.front()) == std::ssize(byAxis))
        return std::int64_t{byAxis.front()};
    return byAxis;
}

/// The smallest convolution from one shape to another of its rank that is no larger.
Layer projection(const Shape& input, const Shape& output)
{
    std::vector<int> kernel;
    std::vector<int> stride;
    for (std::size_t axis = 0; axis + 1 < input.size(); ++axis) {
        const int from = input[axis];
        const int to = output[axis];
        const bool strideIsEnough = ceilDivide(from, ceilDivide(from, to)) == to;
        stride.push_back(strideIsEnough ? ceilDivide(from, to) : from / to);
        kernel.push_back(strideIsEnough ? 1 : from - (to - 1) * stride.back());
    }
    Layer layer = makeLayer("conv");
    layer.settings.set("filters", std::int64_t{output.back()})
        .set("kernel", sizes(kernel))
        .set("stride", sizes(stride));
    if (std::ranges::max(kernel) > 1)
        layer.settings.set("padding", std::string("valid"));
    return layer;
}

} // namespace

const std::vector<ReadyBlock>& readyBlocks()
{
    static const std::vector<ReadyBlock> blocks{
        {"conv_norm_activation", "Conv-norm-activation", "A convolution of size 3, a batch norm and a ReLU.",
         convNormActivation},
        {"basic_residual", "Basic residual", "Two convolutions of size 3, added to their input, as in ResNet-18.",
         basicResidual},
        {"bottleneck_residual", "Bottleneck residual",
         "Narrows to a quarter of the channels, convolves, widens again and adds the input, as in ResNet-50.",
         bottleneckResidual},
        {"squeeze_and_excitation", "Squeeze-and-excitation",
         "Scales each channel by a gate that is learnt from the means of all channels.", squeezeAndExcitation},
    };
    return blocks;
}

Layers shortcut(const Shape& input, const Shape& output)
{
    if (input == output || input.empty() || output.empty())
        return {};
    if (output.size() == 1)
        return input.size() == 1 ? Layers{dense(output[0])} : Layers{makeLayer("global_avg_pool"), dense(output[0])};
    if (input.size() != output.size() ||
        !std::equal(input.begin(), input.end() - 1, output.begin(), std::greater_equal()))
        return {};
    return {projection(input, output)};
}

} // namespace strata
