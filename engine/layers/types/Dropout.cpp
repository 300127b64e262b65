#include "core/Random.h"
#include "layers/Definition.h"

namespace strata::layers {
namespace {

class DropoutLayer : public LayerType {
public:
    DropoutLayer()
        : LayerType(LayerFamily::Dropout,
                    {"dropout",
                     "Dropout",
                     "Zeroes values at random in training, and scales up the rest.",
                     {setting::required(
                         setting::number("rate", "Rate", 0.5, setting::belowOne, "The share that is dropped."))}},
                    {.selectsValues = true})
    {
    }

    Variable forward(const LayerCall& call) const override
    {
        const double rate = call.settings().number("rate");
        if (!call.drops || rate == 0)
            return call.input();
        return ops::dropout(call.tape, call.input(), rate, stableHash(call.layer.path));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        return {onnx.add("Dropout", {x.name, onnx.filled(onnx.number("rate"))}), x.channels};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call("nn.Dropout", {torch.value("rate")});
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {fmt::format("{:g}%", 100 * settings.number("rate"))};
    }
};

} // namespace

void addDropout(LayerTypes& types)
{
    types.push_back(std::make_unique<DropoutLayer>());
}

} // namespace strata::layers
