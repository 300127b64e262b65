#include "layers/Definition.h"
#include "layers/Windows.h"

#include <algorithm>

namespace strata::layers {
namespace {

constexpr std::string_view paddedAverageClass = R"(class PaddedAverage(nn.Module):
    """An average pool with any padding, which it does not count."""

    def __init__(self, pad: nn.Module, pool: nn.Module) -> None:
        super().__init__()
        self.pad, self.pool = pad, pool

    def forward(self, x: Tensor) -> Tensor:
        return self.pool(self.pad(x)) / self.pool(self.pad(torch.ones_like(x[:1, :1])))
)";

constexpr std::string_view globalAverageClass = R"(class GlobalAverage(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.flatten(2).mean(2)
)";

class WindowPool : public LayerType {
public:
    WindowPool(std::string type, std::string title, std::string help, LayerTraits itsTraits = {})
        : LayerType(LayerFamily::Pooling,
                    {std::move(type),
                     std::move(title),
                     std::move(help),
                     {setting::required(sizesSetting("size", "Size", std::int64_t{2}, "The window.")),
                      sizesSetting("stride", "Stride", {}, "How far the window moves; by default its size."),
                      paddingSetting("valid")}},
                    itsTraits)
    {
    }

    void plan(LayerRule& layer) const override
    {
        slideWindow(layer, "size");
        for (const WindowAxis& axis : layer.window) {
            const int lastStart = (axis.output() - 1) * axis.stride - axis.padding.before;
            if (axis.padding.before >= axis.size || lastStart >= axis.input)
                reject("padding", "With this much padding, a window would hold nothing but padding.",
                       Problem::Fix{"Pad with \"same\"", std::string("same")});
        }
    }

    std::vector<std::string> describe(const Settings& settings, int spatialAxes) const override
    {
        return {formatSizes(settings.value("size"), spatialAxes), sizesIfChanged(settings, "stride"),
                ifChanged(settings, "padding")};
    }

protected:
    static OnnxValue writeOperator(OnnxWriter& onnx, const std::string& op)
    {
        // No window reaches further than this, and ONNX Runtime refuses more.
        Window window = onnx.layer().window;
        for (WindowAxis& axis : window)
            axis.padding.after = std::min(axis.padding.after, axis.size - 1);
        return {onnx.add(op, {onnx.input(Channels::First)}, onnxWindow(window))};
    }

    /// PyTorch pads a pool by at most half its window.
    static bool padsByItself(const Window& window)
    {
        return isSymmetric(window) && std::ranges::all_of(window, [](const WindowAxis& axis) {
                   return 2 * axis.padding.before <= axis.size && axis.size <= axis.input;
               });
    }

    /// `paddingOption` follows the padding, if the module has any.
    static std::string pyTorchPool(std::string_view stem, const Window& window, const std::string& paddingOption = {})
    {
        const std::string size = pyTorchSizes(window, &WindowAxis::size);
        const std::string padding = padsByItself(window) ? pyTorchPadding(window) : "";
        return python::call(fmt::format("nn.{}{}d", stem, window.size()),
                            {size, python::keyword("stride", pyTorchSizes(window, &WindowAxis::stride), size), padding,
                             padding.empty() ? "" : paddingOption});
    }
};

class MaxPoolLayer : public WindowPool {
public:
    MaxPoolLayer()
        : WindowPool("max_pool", "Max pool", "Keeps the largest value of each window.", {.selectsValues = true})
    {
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::maxPool(call.tape, call.input(), call.layer.window);
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override { return writeOperator(onnx, "MaxPool"); }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        if (!padsByItself(torch.layer.window))
            torch.padding = pyTorchPad(torch.layer.window, "-torch.inf");
        return pyTorchPool("MaxPool", torch.layer.window);
    }
};

class AveragePoolLayer : public WindowPool {
public:
    AveragePoolLayer() : WindowPool("avg_pool", "Average pool", "Takes the mean of each window, not counting padding.")
    {
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::averagePool(call.tape, call.input(), call.layer.window);
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override { return writeOperator(onnx, "AveragePool"); }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const Window& window = torch.layer.window;
        const std::string pool = pyTorchPool("AvgPool", window, "count_include_pad=False");
        return padsByItself(window) ? pool
                                    : python::call(torch.define(paddedAverageClass), {pyTorchPad(window, "0"), pool});
    }
};

class GlobalAveragePoolLayer : public LayerType {
public:
    GlobalAveragePoolLayer()
        : LayerType(LayerFamily::Pooling,
                    {"global_avg_pool", "Global average pool", "Takes each channel's mean over all positions."})
    {
    }

    void plan(LayerRule& layer) const override
    {
        layer.requireSpatialAxes();
        layer.output = {layer.channels()};
    }

    Variable forward(const LayerCall& call) const override { return ops::meanOverPositions(call.tape, call.input()); }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        return {onnx.add("Flatten", {onnx.add("GlobalAveragePool", {onnx.input(Channels::First)})})};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call(torch.define(globalAverageClass), {});
    }
};

} // namespace

void addPools(LayerTypes& types)
{
    types.push_back(std::make_unique<MaxPoolLayer>());
    types.push_back(std::make_unique<AveragePoolLayer>());
    types.push_back(std::make_unique<GlobalAveragePoolLayer>());
}

} // namespace strata::layers
