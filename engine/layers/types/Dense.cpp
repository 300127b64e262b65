#include "layers/Definition.h"

namespace strata::layers {
namespace {

constexpr std::string_view channelLinearClass = R"(class ChannelLinear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.movedim(1, -1)).movedim(-1, 1)
)";

Schema denseSchema()
{
    using namespace setting;
    return {"dense", "Dense", "Connects every value on the last axis to every output.",
            withWeightAndBias({required(integer("units", "Units", std::int64_t{128}, channelCount, "The outputs."))},
                              "glorot_uniform")};
}

class DenseLayer : public LayerType {
public:
    DenseLayer() : LayerType(LayerFamily::Dense, denseSchema(), {.takesEpilogue = true}) {}

    void plan(LayerRule& layer) const override
    {
        layer.output.back() = layer.size("units");
        addWeightAndBias(layer, layer.channels(), {});
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::linear(call.tape, call.input(), call.tensor("weight"), call.tensor("bias"), call.epilogue);
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const std::string x = onnx.input(Channels::Last);
        if (onnx.layer().input.size() == 1)
            return {onnx.add("Gemm", onnx.andBias({x, onnx.tensor("weight")}), {{"transB", std::int64_t{1}}})};
        const std::string product = onnx.add("MatMul", {x, onnx.transpose(onnx.tensor("weight"), {1, 0})});
        return {onnx.settings().flag("bias") ? onnx.add("Add", onnx.andBias({product})) : product, Channels::Last};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call(torch.layer.input.size() == 1 ? "nn.Linear" : torch.define(channelLinearClass),
                            {torch.channels(), torch.value("units"), torch.option("bias")});
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {counted(settings.integer("units"), "unit"), ifChanged(settings, "bias", "no bias")};
    }
};

} // namespace

void addDense(LayerTypes& types)
{
    types.push_back(std::make_unique<DenseLayer>());
}

} // namespace strata::layers
