#include "layers/Catalogue.h"
#include "layers/Definition.h"
#include "layers/Fusable.h"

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

std::string onnxMish(OnnxWriter& onnx, const std::string& x)
{
    return onnx.add("Mul", {x, onnx.add("Tanh", {onnx.add("Softplus", {x})})});
}

std::string onnxGeluTanh(OnnxWriter& onnx, const std::string& x)
{
    const std::string cubic = onnx.add("Mul", {onnx.add("Pow", {x, onnx.filled(3)}), onnx.filled(0.044715F)});
    const float gain = std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
    const std::string gate = onnx.add("Tanh", {onnx.add("Mul", {onnx.add("Add", {x, cubic}), onnx.filled(gain)})});
    return onnx.add("Mul", {onnx.add("Mul", {x, onnx.add("Add", {gate, onnx.filled(1)})}), onnx.filled(0.5F)});
}

std::string onnxLeakyRelu(OnnxWriter& onnx, const std::string& x)
{
    return onnx.add("LeakyRelu", {x}, {{"alpha", onnx.number("slope")}});
}

std::string onnxElu(OnnxWriter& onnx, const std::string& x)
{
    return onnx.add("Elu", {x}, {{"alpha", onnx.number("alpha")}});
}

std::string onnxPower(OnnxWriter& onnx, const std::string& x)
{
    return onnx.add("Pow", {x, onnx.filled(onnx.number("exponent"))});
}

/// A function of each value, which may have one number as its setting.
class PlainActivation : public LayerType {
public:
    /// `pyTorch` makes a module of torch.nn, or else is an expression of x. In either, {} stands for the setting.
    PlainActivation(const Schema& itsSchema, Activation::Kind kind, OnnxFunction onnx, std::string pyTorch,
                    LayerTraits itsTraits)
        : LayerType(LayerFamily::Activation, itsSchema, itsTraits),
          m_kind(kind),
          m_onnx(std::move(onnx)),
          m_pyTorch(std::move(pyTorch)),
          m_key(itsSchema.settings.empty() ? "" : itsSchema.settings.front().key)
    {
    }

    Activation functionFor(const Settings& settings) const
    {
        return {m_kind, static_cast<float>(m_key.empty() ? 0 : settings.number(m_key))};
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::activate(call.tape, call.input(), functionFor(call.settings()));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        return {m_onnx(onnx, x.name), x.channels};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const std::string code = fmt::format(fmt::runtime(m_pyTorch), m_key.empty() ? "" : torch.value(m_key));
        return code.starts_with("nn.") ? code : torch.lambda(code);
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        if (m_key.empty() || (settings.isInitial(m_key) && !schema.find(m_key)->required))
            return {};
        return {fmt::format("{} {:g}", m_key, settings.number(m_key))};
    }

private:
    Activation::Kind m_kind;
    OnnxFunction m_onnx;
    std::string m_pyTorch;
    std::string m_key;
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

std::optional<Activation> activationOf(const Settings& settings)
{
    const auto* plain = dynamic_cast<const PlainActivation*>(&typeOf(settings));
    return plain ? std::optional(plain->functionFor(settings)) : std::nullopt;
}

void addActivations(LayerTypes& types)
{
    using enum Activation::Kind;
    const auto plain = [&](const Schema& schema, Activation::Kind kind, OnnxFunction onnx, const char* pyTorch,
                           LayerTraits traits = {}) {
        types.push_back(std::make_unique<PlainActivation>(schema, kind, std::move(onnx), pyTorch, traits));
    };
    constexpr LayerTraits squashes{.probabilities = Probabilities::EachValue, .bounded = true};
    const Setting slope = setting::number("slope", "Slope", 0.01, {}, "The factor for negative values.");
    const Setting alpha =
        setting::number("alpha", "Alpha", 1.0, setting::notNegative, "It falls no lower than −alpha.");
    const Setting exponent = setting::required(
        setting::number("exponent", "Exponent", 2.0, {}, "Only a whole number can take a negative x."));

    plain({"relu", "ReLU", "max(0, x)"}, Relu, onnxOperator("Relu"), "nn.ReLU()", {.canDie = true});
    plain({"relu6", "ReLU6", "x, held between 0 and 6"}, Relu6, onnxRelu6, "nn.ReLU6()",
          {.bounded = true, .canDie = true});
    plain({"leaky_relu", "Leaky ReLU", "x, times a slope where it is negative", {slope}}, LeakyRelu, onnxLeakyRelu,
          "nn.LeakyReLU({})");
    types.push_back(std::make_unique<PreluLayer>());
    plain({"elu", "ELU", "x, or alpha · (exp(x) − 1) where it is negative", {alpha}}, Elu, onnxElu, "nn.ELU({})");
    plain({"gelu", "GELU", "x · Φ(x), with the exact error function"}, Gelu, onnxGelu, "nn.GELU()");
    plain({"gelu_tanh", "GELU (tanh)", "x · Φ(x), with Φ approximated by a tanh"}, GeluTanh, onnxGeluTanh,
          "nn.GELU(\"tanh\")");
    plain({"silu", "SiLU", "x · sigmoid(x), also called swish"}, Silu, onnxSilu, "nn.SiLU()");
    plain({"hard_swish", "Hard swish", "x · hard_sigmoid(x)"}, HardSwish, onnxOperator("HardSwish"), "nn.Hardswish()");
    plain({"mish", "Mish", "x · tanh(softplus(x))"}, Mish, onnxMish, "nn.Mish()");
    plain({"softplus", "Softplus", "log(1 + exp(x))"}, Softplus, onnxOperator("Softplus"), "nn.Softplus()");
    plain({"sigmoid", "Sigmoid", "1 / (1 + exp(−x))"}, Sigmoid, onnxOperator("Sigmoid"), "nn.Sigmoid()", squashes);
    plain({"hard_sigmoid", "Hard sigmoid", "x / 6 + ½, held between 0 and 1"}, HardSigmoid,
          onnxOperator("HardSigmoid", {{"alpha", 1.0F / 6}, {"beta", 0.5F}}), "nn.Hardsigmoid()", squashes);
    plain({"tanh", "Tanh", "The hyperbolic tangent"}, Tanh, onnxOperator("Tanh"), "nn.Tanh()", {.bounded = true});
    plain({"erf", "Erf", "The error function"}, Erf, onnxOperator("Erf"), "x.erf()", {.bounded = true});
    plain({"exp", "Exp", "e to the power of x"}, Exp, onnxOperator("Exp"), "x.exp()");
    plain({"abs", "Abs", "x without its sign"}, Abs, onnxOperator("Abs"), "x.abs()");
    plain({"power", "Power", "x to a fixed power, such as its square or its root", {exponent}}, Power, onnxPower,
          "x.pow({})");
    types.push_back(std::make_unique<SoftmaxLayer>());
}

} // namespace strata::layers
