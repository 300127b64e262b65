#include "layers/Axes.h"
#include "layers/Windows.h"

#include <algorithm>
#include <cmath>

namespace strata::layers {
namespace {

constexpr std::string_view croppedFunction = R"(def cropped(layer: nn.Module, sides: tuple[int, ...]) -> nn.Module:
    layer.register_forward_hook(lambda _, inputs, output: nn.functional.pad(output, sides))
    return layer
)";

Schema transposedConvolutionSchema()
{
    using namespace setting;
    const Value once = std::int64_t{1};
    Setting padding = paddingSetting("same");
    padding.help = "\"same\" gives n · stride cells, and \"valid\" (n − 1) · stride + kernel. Or the cells to cut from "
                   "that: one number, or for each axis a number or a [before, after] pair.";
    return {"conv_transpose", "Transposed convolution",
            "Spreads each position over a learned filter. With a stride, it enlarges its input.",
            withWeightAndBias(
                {required(integer("filters", "Filters", std::int64_t{32}, channelCount, "The output's channels.")),
                 required(sizesSetting("kernel", "Kernel", std::int64_t{2}, "A filter's size.")),
                 sizesSetting("stride", "Stride", once, "How far apart neighbouring positions land."), padding,
                 integer("groups", "Groups", once, channelCount, "Each group of channels has filters of its own.")},
                "he_normal")};
}

/// Gives the window of the convolution that would lead from the layer's output back to its input.
WindowAxis transposedWindow(const LayerRule& layer, int axis)
{
    // The padding that "same" stands for is the same for every whole number of strides.
    const int stride = sizeOnAxis(layer, "stride", axis);
    WindowAxis window{.input = stride, .size = sizeOnAxis(layer, "kernel", axis), .stride = stride};
    if (window.size < stride && layer.settings.isInitial("padding"))
        reject("kernel",
               fmt::format("With a kernel of {} and a stride of {}, \"same\" would leave cells that no filter reaches.",
                           window.size, stride),
               Problem::Fix{"Make the kernel as large as the stride", layer.settings.value("stride")});
    window.padding = paddingOnAxis(layer, window, axis);

    const std::int64_t whole = std::int64_t{layer.input[axis] - 1} * stride + window.size;
    const int cut = window.padding.before + window.padding.after;
    if (cut >= whole)
        reject("padding", fmt::format("It cuts {} from an axis that has only {}.", counted(cut, "cell"), whole),
               Problem::Fix{"Cut nothing", std::string("valid")});
    // Past an int, analyse() refuses the size.
    window.input = static_cast<int>(std::min<std::int64_t>(whole - cut, std::numeric_limits<int>::max()));
    return window;
}

class TransposedConvolutionLayer : public LayerType {
public:
    TransposedConvolutionLayer()
        : LayerType(LayerFamily::Convolution, transposedConvolutionSchema(), {.takesEpilogue = true})
    {
    }

    void plan(LayerRule& layer) const override
    {
        requireOneToThreeSpatialAxes(layer);
        Shape kernel;
        double cellsPerTap = 1;
        for (int axis = 0; axis < layer.spatialAxes(); ++axis) {
            const WindowAxis& window = layer.window.emplace_back(transposedWindow(layer, axis));
            layer.output[axis] = window.input;
            kernel.push_back(window.size);
            cellsPerTap *= std::min(window.stride, window.size);
        }
        const int filters = layer.output.back() = layer.size("filters");
        const int groups = layer.size("groups");
        layer.requireGroupsDivide(layer.channels(), "input channel");
        layer.requireGroupsDivide(filters, "filter");
        addWeightAndBias(layer, layer.channels() / groups, kernel);

        PlannedTensor& weight = layer.tensors.front();
        weight.shape[0] = layer.channels();
        weight.shape[1] = filters / groups;
        // With a stride, only some of a filter's cells reach each output, so the fan-in is smaller.
        if (weight.initializer.kind == Initializer::Kind::Normal)
            weight.initializer.scale *= std::sqrt(cellsPerTap);
        layer.macs = volume(layer.input) * volume(kernel) * weight.shape[1];
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::convolveTransposed(call.tape, call.input(), call.layer.window,
                                       static_cast<int>(call.settings().integer("groups")), call.tensor("weight"),
                                       call.tensor("bias"), call.epilogue);
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        OnnxWriter::Attributes attributes = onnxWindow(onnx.layer().window);
        attributes["group"] = onnx.settings().integer("groups");
        return {
            onnx.add("ConvTranspose", onnx.andBias({onnx.input(Channels::First), onnx.tensor("weight")}), attributes)};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const Window& window = torch.layer.window;
        const std::string layer = python::call(
            fmt::format("nn.ConvTranspose{}d", window.size()),
            {torch.channels(), torch.value("filters"), pyTorchSizes(window, &WindowAxis::size),
             python::keyword("stride", pyTorchSizes(window, &WindowAxis::stride), "1"),
             isSymmetric(window) ? pyTorchPadding(window) : "", torch.option("groups"), torch.option("bias")});
        return isSymmetric(window) ? layer
                                   : python::call(torch.define(croppedFunction), {layer, pyTorchSides(window, -1)});
    }

    std::vector<std::string> describe(const Settings& settings, int spatialAxes) const override
    {
        return {
            fmt::format("{} of {}", settings.integer("filters"), formatSizes(settings.value("kernel"), spatialAxes)),
            sizesIfChanged(settings, "stride"), ifChanged(settings, "padding"), ifChanged(settings, "groups"),
            ifChanged(settings, "bias", "no bias")};
    }
};

} // namespace

void addTransposedConvolution(LayerTypes& types)
{
    types.push_back(std::make_unique<TransposedConvolutionLayer>());
}

} // namespace strata::layers
