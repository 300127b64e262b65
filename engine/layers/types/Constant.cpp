#include "layers/Axes.h"

namespace strata::layers {
namespace {

constexpr std::string_view constantClass = R"(class Constant(nn.Module):
    """Gives its weight, which has its channels last, for each sample."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.weight = nn.Parameter(0.02 * torch.randn(shape))

    def forward(self, x: Tensor) -> Tensor:
        return self.weight.expand(len(x), *self.weight.shape).movedim(-1, 1)
)";

class ConstantLayer : public LayerType {
public:
    ConstantLayer()
        : LayerType(LayerFamily::Merge,
                    {"constant", "Constant", "Ignores its input, and gives the same learned tensor for each sample.",
                     withTensors({listSetting("shape", "Shape", {1}, {.low = 1, .high = longestAxis},
                                              "The tensor's sizes, with the channels last.")})})
    {
    }

    void plan(LayerRule& layer) const override
    {
        layer.output = requireShape(layer);
        layer.tensors.push_back(
            {.name = "weight", .shape = layer.output, .initializer = {Initializer::Kind::Normal, 0.02}});
        for (const int size : layer.output)
            layer.formula += (layer.formula.empty() ? "" : "·") + formatCount(size);
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::repeat(call.tape, call.tensor("weight"), call.batchOf(call.layer.output));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        return {onnx.forEachSample("weight", onnx.layer().output), Channels::Last};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call(torch.define(constantClass), {python::tuple(torch.layer.output)});
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {formatShape(listOf(settings, "shape"))};
    }
};

} // namespace

void addConstant(LayerTypes& types)
{
    types.push_back(std::make_unique<ConstantLayer>());
}

} // namespace strata::layers
