#include "layers/Definition.h"
#include "layers/Windows.h"

#include <algorithm>

namespace strata::layers {
namespace {

Schema convolutionSchema()
{
    using namespace setting;
    const Value once = std::int64_t{1};
    return {"conv", "Convolution", "Slides learned filters over a sequence, an image or a volume.",
            withWeightAndBias(
                {required(integer("filters", "Filters", std::int64_t{32}, channelCount, "The output's channels.")),
                 required(sizesSetting("kernel", "Kernel", std::int64_t{3}, "A filter's size.")),
                 sizesSetting("stride", "Stride", once, "How far the filter moves."), paddingSetting("same"),
                 sizesSetting("dilation", "Dilation", once, "The distance between a filter's cells."),
                 integer("groups", "Groups", once, channelCount,
                         "Filters see only their own group of channels. As many as channels makes it depthwise.")},
                "he_normal")};
}

class ConvolutionLayer : public LayerType {
public:
    ConvolutionLayer() : LayerType(LayerFamily::Convolution, convolutionSchema(), {.takesEpilogue = true}) {}

    void plan(LayerRule& layer) const override
    {
        slideWindow(layer, "kernel");
        layer.output.back() = layer.size("filters");
        layer.requireGroupsDivide(layer.channels(), "input channel");
        layer.requireGroupsDivide(layer.size("filters"), "filter");
        Shape kernel(layer.window.size());
        std::ranges::transform(layer.window, kernel.begin(), &WindowAxis::size);
        addWeightAndBias(layer, layer.channels() / layer.size("groups"), kernel);
    }

    /// A fusion may give it the two halves of a concatenation.
    Variable forward(const LayerCall& call) const override
    {
        return ops::convolve(call.tape, call.input(), call.layer.window, call.tensor("weight"), call.tensor("bias"),
                             call.epilogue, call.inputs.size() > 1 ? call.inputs.back() : Variable());
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const Window& window = onnx.layer().window;
        OnnxWriter::Dims dilations(window.size());
        std::ranges::transform(window, dilations.begin(), &WindowAxis::dilation);
        OnnxWriter::Attributes attributes = onnxWindow(window);
        attributes.insert({{"dilations", dilations}, {"group", onnx.settings().integer("groups")}});
        return {onnx.add("Conv", onnx.andBias({onnx.input(Channels::First), onnx.tensor("weight")}), attributes)};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const Window& window = torch.layer.window;
        if (!isSymmetric(window))
            torch.padding = pyTorchPad(window, "0");
        return python::call(fmt::format("nn.Conv{}d", window.size()),
                            {torch.channels(), torch.value("filters"), pyTorchSizes(window, &WindowAxis::size),
                             python::keyword("stride", pyTorchSizes(window, &WindowAxis::stride), "1"),
                             isSymmetric(window) ? pyTorchPadding(window) : "",
                             python::keyword("dilation", pyTorchSizes(window, &WindowAxis::dilation), "1"),
                             torch.option("groups"), torch.option("bias")});
    }

    std::vector<std::string> describe(const Settings& settings, int spatialAxes) const override
    {
        return {
            fmt::format("{} of {}", settings.integer("filters"), formatSizes(settings.value("kernel"), spatialAxes)),
            sizesIfChanged(settings, "stride"),
            sizesIfChanged(settings, "dilation"),
            ifChanged(settings, "padding"),
            ifChanged(settings, "groups"),
            ifChanged(settings, "bias", "no bias")};
    }
};

} // namespace

void addConvolution(LayerTypes& types)
{
    types.push_back(std::make_unique<ConvolutionLayer>());
}

} // namespace strata::layers
