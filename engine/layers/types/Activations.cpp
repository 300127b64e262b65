#include "layers/Definition.h"

#include <numbers>

namespace strata::layers {
namespace {

using Probabilities = LayerTraits::Probabilities;

/// Adds the operators of a function of each value, and returns their output.
using OnnxFunction = std::function<std::string(OnnxWriter&, const std::string&)>;

OnnxFunction onnxOperator(const char* op, const OnnxWriter::Attributes& attributes = {})
{
    return [=](OnnxWriter& onnx, const std::string& x) { return onnx.add(op, {x}, attributes); };
}

std::string onnxRelu6(OnnxWriter& onnx, const std::string& x)
{
    return onnx.add("Clip", {x, onnx.filled(0), onnx.filled(6)});
}

std::string onnxGelu(OnnxWriter& onnx, const std::string& x)
{
    const std::string error = onnx.add("Erf", {onnx.add("Div", {x, onnx.filled(std::numbers::sqrt2_v<float>)})});
    return onnx.add("Mul", {onnx.add("Mul", {x, onnx.add("Add", {error, onnx.filled(1)})}), onnx.filled(0.5F)});
}

std::string onnxSilu(OnnxWriter& onnx, const std::string& x)
{
    return onnx.add("Mul", {x, onnx.add("Sigmoid", {x})});
}

/// A function of each value that has no settings.
class PlainActivation : public LayerType {
public:
    PlainActivation(Schema itsSchema, Activation::Kind kind, OnnxFunction onnx, std::string module,
                    LayerTraits itsTraits)
        : LayerType(LayerFamily::Activation, std::move(itsSchema), itsTraits),
          m_kind(kind),
          m_onnx(std::move(onnx)),
          m_module(std::move(module))
    {
    }

    Variable forward(const LayerCall& call) const override { return ops::activate(call.tape, call.input(), {m_kind}); }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        return {m_onnx(onnx, x.name), x.channels};
    }

    std::string toPyTorch(PyTorchWriter& /*torch*/) const override { return python::call(m_module, {}); }

private:
    Activation::Kind m_kind;
    OnnxFunction m_onnx;
    std::string m_module;
};

class LeakyReluLayer : public LayerType {
public:
    LeakyReluLayer()
        : LayerType(LayerFamily::Activation,
                    {"leaky_relu",
                     "Leaky ReLU",
                     "x, times a slope where it is negative",
                     {setting::number("slope", "Slope", 0.01, {}, "The factor for negative values.")}})
    {
    }

    Variable forward(const LayerCall& call) const override
    {
        const auto slope = static_cast<float>(call.settings().number("slope"));
        return ops::activate(call.tape, call.input(), {Activation::Kind::LeakyRelu, slope});
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        return {onnx.add("LeakyRelu", {x.name}, {{"alpha", onnx.number("slope")}}), x.channels};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call("nn.LeakyReLU", {torch.value("slope")});
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {ifChanged(settings, "slope")};
    }
};

class PreluLayer : public LayerType {
public:
    PreluLayer()
        : LayerType(LayerFamily::Activation,
                    {"prelu", "PReLU", "A leaky ReLU that learns a slope for each channel.", withTensors({})})
    {
    }

    void plan(LayerRule& layer) const override
    {
        addPerChannel(layer, "slopes", {.name = "weight", .kerasRole = "alpha", .initializer = {.scale = 0.25}});
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::prelu(call.tape, call.input(), call.tensor("weight"));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        return {onnx.add("PRelu", {onnx.input(Channels::First),
                                   onnx.tensor("weight", OnnxWriter::channelDims(onnx.layer().input))})};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override { return python::call("nn.PReLU", {torch.channels()}); }
};

class SoftmaxLayer : public LayerType {
public:
    SoftmaxLayer()
        : LayerType(LayerFamily::Activation,
                    {"softmax", "Softmax", "Turns the last axis into probabilities that add up to 1."},
                    {.probabilities = Probabilities::LastAxis, .bounded = true})
    {
    }

    void plan(LayerRule& layer) const override
    {
        if (layer.channels() == 1)
            reject({}, "A softmax over one value always gives 1. Use a sigmoid, or give each class an output.");
    }

    Variable forward(const LayerCall& call) const override { return ops::softmax(call.tape, call.input()); }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        const std::int64_t axis = x.channels == Channels::First ? 1 : -1;
        return {onnx.add("Softmax", {x.name}, {{"axis", axis}}), x.channels};
    }

    std::string toPyTorch(PyTorchWriter& /*torch*/) const override { return "nn.Softmax(dim=1)"; }
};

} // namespace

void addActivations(LayerTypes& types)
{
    using enum Activation::Kind;
    const auto plain = [&](Schema schema, Activation::Kind kind, OnnxFunction onnx, const char* module,
                           LayerTraits traits = {}) {
        types.push_back(std::make_unique<PlainActivation>(std::move(schema), kind, std::move(onnx), module, traits));
    };
    constexpr LayerTraits squashes{.probabilities = Probabilities::EachValue, .bounded = true};

    plain({"relu", "ReLU", "max(0, x)"}, Relu, onnxOperator("Relu"), "nn.ReLU", {.canDie = true});
    plain({"relu6", "ReLU6", "x, held between 0 and 6"}, Relu6, onnxRelu6, "nn.ReLU6",
          {.bounded = true, .canDie = true});
    types.push_back(std::make_unique<LeakyReluLayer>());
    types.push_back(std::make_unique<PreluLayer>());
    plain({"gelu", "GELU", "x · Φ(x), with the exact error function"}, Gelu, onnxGelu, "nn.GELU");
    plain({"silu", "SiLU", "x · sigmoid(x), also called swish"}, Silu, onnxSilu, "nn.SiLU");
    plain({"hard_swish", "Hard swish", "x · hard_sigmoid(x)"}, HardSwish, onnxOperator("HardSwish"), "nn.Hardswish");
    plain({"sigmoid", "Sigmoid", "1 / (1 + exp(−x))"}, Sigmoid, onnxOperator("Sigmoid"), "nn.Sigmoid", squashes);
    plain({"hard_sigmoid", "Hard sigmoid", "x / 6 + ½, held between 0 and 1"}, HardSigmoid,
          onnxOperator("HardSigmoid", {{"alpha", 1.0F / 6}, {"beta", 0.5F}}), "nn.Hardsigmoid", squashes);
    plain({"tanh", "Tanh", "The hyperbolic tangent"}, Tanh, onnxOperator("Tanh"), "nn.Tanh", {.bounded = true});
    types.push_back(std::make_unique<SoftmaxLayer>());
}

} // namespace strata::layers
