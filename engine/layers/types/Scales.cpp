#include "layers/Definition.h"

namespace strata::layers {
namespace {

constexpr std::string_view scaleClass = R"(class Scale(nn.Module):
    def __init__(self, channels: int, initial: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.full([channels], initial))

    def forward(self, x: Tensor) -> Tensor:
        return (x.movedim(1, -1) * self.weight).movedim(-1, 1)
)";

constexpr std::string_view biasClass = R"(class Bias(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(channels))

    def forward(self, x: Tensor) -> Tensor:
        return (x.movedim(1, -1) + self.bias).movedim(-1, 1)
)";

/// Writes an operator on the input, in the layout that it has, and a tensor with one value for each channel.
OnnxValue onnxPerChannel(OnnxWriter& onnx, const std::string& op, const std::string& role)
{
    const OnnxValue& x = onnx.inputs().front();
    const OnnxWriter::Dims dims = x.channels == Channels::First ? OnnxWriter::channelDims(x.shape) : OnnxWriter::Dims();
    return {onnx.add(op, {x.name, onnx.tensor(role, dims)}), x.channels};
}

class ScaleLayer : public LayerType {
public:
    ScaleLayer()
        : LayerType(LayerFamily::Normalisation,
                    {"scale", "Scale", "Multiplies each channel by a learned factor, as LayerScale does.",
                     withTensors({setting::number("initial", "Initial factor", 1.0, {}, "Every factor starts here.")})})
    {
    }

    void plan(LayerRule& layer) const override
    {
        addPerChannel(
            layer, "factors",
            {.name = "weight", .kerasRole = "gamma", .initializer = {.scale = layer.settings.number("initial")}});
    }

    Variable forward(const LayerCall& call) const override
    {
        const Variable factors = call.tensor("weight");
        return ops::multiply(call.tape, call.input(), ops::repeat(call.tape, factors, call.batchOf(factors.shape)));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override { return onnxPerChannel(onnx, "Mul", "weight"); }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call(torch.define(scaleClass), {torch.channels(), torch.option("initial")});
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {ifChanged(settings, "initial", fmt::format("from {:g}", settings.number("initial")))};
    }
};

class BiasLayer : public LayerType {
public:
    BiasLayer()
        : LayerType(LayerFamily::Normalisation,
                    {"bias", "Bias", "Adds a learned offset to each channel.", withTensors({})})
    {
    }

    void plan(LayerRule& layer) const override { addPerChannel(layer, "offsets", {.name = "bias"}); }

    Variable forward(const LayerCall& call) const override
    {
        return ops::addWeight(call.tape, call.input(), call.tensor("bias"));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override { return onnxPerChannel(onnx, "Add", "bias"); }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call(torch.define(biasClass), {torch.channels()});
    }
};

class RescaleLayer : public LayerType {
public:
    RescaleLayer()
        : LayerType(LayerFamily::Normalisation,
                    {"rescale",
                     "Rescale",
                     "factor · x + offset, with fixed numbers",
                     {setting::number("factor", "Factor", 1.0, {}, "It multiplies every value."),
                      setting::number("offset", "Offset", 0.0, {}, "It is added after that.")}},
                    {.rescales = true})
    {
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::rescale(call.tape, call.input(), static_cast<float>(call.settings().number("factor")),
                            static_cast<float>(call.settings().number("offset")));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        const std::string y = onnx.add("Mul", {x.name, onnx.filled(onnx.number("factor"))});
        return {onnx.settings().isInitial("offset") ? y : onnx.add("Add", {y, onnx.filled(onnx.number("offset"))}),
                x.channels};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return torch.lambda(fmt::format("x * {}{}", torch.value("factor"),
                                        ifChanged(torch.layer.settings, "offset", " + " + torch.value("offset"))));
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {ifChanged(settings, "factor", fmt::format("times {:g}", settings.number("factor"))),
                ifChanged(settings, "offset", fmt::format("plus {:g}", settings.number("offset")))};
    }
};

} // namespace

void addScales(LayerTypes& types)
{
    types.push_back(std::make_unique<ScaleLayer>());
    types.push_back(std::make_unique<BiasLayer>());
    types.push_back(std::make_unique<RescaleLayer>());
}

} // namespace strata::layers
