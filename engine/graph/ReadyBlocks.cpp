#include "graph/ReadyBlocks.h"

#include "core/Parsing.h"
#include "graph/LinkEdits.h"
#include "graph/Links.h"
#include "layers/Catalogue.h"

#include <algorithm>

namespace strata {

namespace {

constexpr int usualChannels = 32;
/// A U-Net has this many channels at its full resolution. With fewer, an input is too narrow for attention.
constexpr int fewestChannels = 16;
constexpr int usualTokenWidth = 64;
/// Attention costs the square of the tokens, so more positions than this are cut into patches.
constexpr int mostTokens = 256;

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

template <Layer (*Make)(const Shape&)>
Layers fittedToShape(const InsertionSite& site)
{
    return {Make(shapeAt(site.plan, site.position))};
}

bool followsWeights(const InsertionSite& site)
{
    return std::ranges::any_of(site.plan.tensors,
                               [&](const PlannedTensor& tensor) { return tensor.owner < site.position; });
}

/// Gives `size` for each spatial axis, or the axis's length where that is less.
Value windowWithin(const Shape& input, int size)
{
    std::vector<int> window;
    for (std::size_t axis = 0; axis + 1 < input.size(); ++axis)
        window.push_back(std::min(size, input[axis]));
    return sizes(window.empty() ? std::vector{size} : window);
}

/// Each head gets 64 channels, as in ViT, or 16 in a narrow model.
int headsFor(int width)
{
    int heads = std::max(width / (width < 256 ? 16 : 64), 1);
    while (width % heads != 0)
        --heads;
    return heads;
}

std::int64_t patchCount(const Shape& input, int patch)
{
    std::int64_t count = 1;
    for (std::size_t axis = 0; axis + 1 < input.size(); ++axis)
        count *= ceilDivide(input[axis], patch);
    return count;
}

/// Gives the layers that turn the input into tokens of `width` channels, with their positions.
Layers tokenEmbedding(const Shape& input, int width)
{
    int patch = input.size() > 2 && input.back() < fewestChannels ? 4 : 1;
    while (patchCount(input, patch) > mostTokens)
        patch *= 2;
    if (patch == 1 && width == input.back())
        return {makeLayer("tokens")};
    Layer patches = patch == 1 ? dense(width) : makeLayer("conv");
    patches.name = patch == 1 ? "embedding" : "patches";
    if (patch > 1) {
        const Value window = windowWithin(input, patch);
        patches.settings.set("filters", std::int64_t{width}).set("kernel", window).set("stride", window);
    }
    return {patches, makeLayer("tokens")};
}

Layers transformerEncoder(const InsertionSite& site)
{
    const Shape input = shapeAt(site.plan, site.position);
    const bool hasTokens = input.empty() || (input.size() == 2 && followsWeights(site));
    const int width = hasTokens || input.back() >= fewestChannels ? channelsOf(input) : usualTokenWidth;
    Layers layers = hasTokens ? Layers() : tokenEmbedding(input, width);

    Layer attention = makeLayer("attention");
    attention.settings.set("heads", std::int64_t{headsFor(width)});
    const Layer norm = makeLayer("layer_norm");
    const Layers mlp{norm, dense(std::int64_t{4} * width), makeLayer("gelu"), dense(width)};
    layers.push_back(
        block("encoder", {branches("mix", "add", {{norm, attention}, {}}), branches("mlp", "add", {mlp, {}})}));
    return layers;
}

/// A block of the given layers and then, twice, a convolution with its norm and activation.
Layer uNetStep(std::string name, Layers layers, const Shape& input, int filters)
{
    for (int round = 0; round < 2; ++round)
        layers.insert(layers.end(), {weighted(input, filters, 3), makeLayer("batch_norm"), makeLayer("relu")});
    return block(std::move(name), std::move(layers));
}

/// The pool comes first, so that a step's own output is the skip, and the last step down is the bottom of the U.
Layers uNetDown(const InsertionSite& site)
{
    const Shape input = shapeAt(site.plan, site.position);
    const int channels = std::max(channelsOf(input), fewestChannels);
    Layers steps;
    if (!followsWeights(site))
        steps.push_back(uNetStep("stem", {}, input, channels));
    Layer pool = makeLayer("max_pool");
    pool.settings.set("size", windowWithin(input, 2));
    steps.push_back(uNetStep("down", {pool}, input, 2 * channels));
    return steps;
}

/// Odd sizes and unpadded convolutions keep a step from being exactly double, so half as much again will do.
bool isStepAbove(const Shape& skip, const Shape& input)
{
    if (input.empty() || skip.size() != input.size())
        return false;
    bool isLarger = false;
    for (std::size_t axis = 0; axis + 1 < input.size(); ++axis) {
        if (skip[axis] < input[axis])
            return false;
        isLarger = isLarger || skip[axis] >= 1.5 * input[axis];
    }
    return isLarger;
}

/// What lies within another layer's branch is only half of a residual unit.
bool isInOtherBranches(const InsertionSite& site, LayerAddress address)
{
    while (address.size() > 1) {
        address.resize(address.size() - 2);
        if (findLayer(site.model, address)->type() == "branches" && !isInside(site.position, address))
            return true;
    }
    return false;
}

/// Gives the latest node before the site whose output is a step above `input`, which may be the model's input.
std::optional<int> skipFor(const InsertionSite& site, const Shape& input)
{
    std::optional<int> skip;
    if (isStepAbove(site.plan.input, input))
        skip = modelInput;
    for (int index = 0; index < std::ssize(site.plan.nodes); ++index) {
        const PlannedLayer& node = site.plan.nodes[index];
        // In a repeated block, the nodes after these belong to its later copies.
        if (!canLink(node.address, site.position) || positionAfter(node.address) == site.position)
            break;
        if (isStepAbove(node.output, input) && !isInOtherBranches(site, node.address))
            skip = index;
    }
    return skip;
}

/// Unlike linkPath(), this keeps the node's own copy of a repeated block that the site is outside of.
std::string pathToNode(const InsertionSite& site, int node)
{
    if (node == modelInput)
        return std::string(inputPath);
    const std::string general = linkPath(site.model, site.plan.nodes[node].address, site.position);
    std::string path;
    for (std::string_view own = site.plan.nodes[node].path, pattern = general; !own.empty();) {
        const std::string_view part = takeUntil(own, '.');
        path.append(path.empty() ? "" : ".").append(takeUntil(pattern, '.') == ownCopy ? ownCopy : part);
    }
    return path;
}

/// Resizing to the skip, where a transposed convolution would double, suits every size of input.
Layers uNetUp(const InsertionSite& site)
{
    const Shape input = shapeAt(site.plan, site.position);
    Layer upsample = makeLayer("upsample");
    upsample.settings.set("mode", std::string("linear"));
    const std::optional<int> skip = skipFor(site, input);
    if (!skip)
        return {uNetStep("up", {upsample}, input, std::max(channelsOf(input) / 2, fewestChannels))};

    const std::string path = pathToNode(site, *skip);
    upsample.settings.set("like", path);
    Layer merge = makeLayer("merge");
    merge.settings.set("mode", std::string("concat")).set("with", std::vector{path});
    // A link is looked up among the inserted layers first, so the step must not have the name that its link begins
    // with.
    const char* name = path.substr(0, path.find('.')) == "up" ? "up_1" : "up";
    return {uNetStep(name, {upsample, merge}, input, std::max(site.plan.outputOf(*skip).back(), fewestChannels))};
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
         fittedToShape<convNormActivation>},
        {"basic_residual", "Basic residual", "Two convolutions of size 3, added to their input, as in ResNet-18.",
         fittedToShape<basicResidual>},
        {"bottleneck_residual", "Bottleneck residual",
         "Narrows to a quarter of the channels, convolves, widens again and adds the input, as in ResNet-50.",
         fittedToShape<bottleneckResidual>},
        {"squeeze_and_excitation", "Squeeze-and-excitation",
         "Scales each channel by a gate that is learnt from the means of all channels.",
         fittedToShape<squeezeAndExcitation>},
        {"transformer_encoder", "Transformer encoder",
         "Attention and a two-layer perceptron, each after a layer norm and added to its input. An image is first cut "
         "into tokens.",
         transformerEncoder},
        {"unet_down", "U-Net down step", "Halves the size, and doubles the channels in two convolutions.", uNetDown},
        {"unet_up", "U-Net up step",
         "Doubles the size, joins the earlier output of that size as a skip connection, and convolves twice.", uNetUp},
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
