#include "layers/Definition.h"

namespace strata::layers {
namespace {

constexpr std::string_view channelLayerNormClass = R"(class ChannelLayerNorm(nn.LayerNorm):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.movedim(1, -1)).movedim(-1, 1)
)";

/// Normalises within each sample, and then scales and shifts each channel.
class SampleNorm : public LayerType {
public:
    explicit SampleNorm(Schema itsSchema) : LayerType(LayerFamily::Normalisation, std::move(itsSchema)) {}

    void plan(LayerRule& layer) const override
    {
        addPerChannel(layer, "scale", {.name = "weight", .kerasRole = "gamma", .initializer = ones});
        addPerChannel(layer, "shift", {.name = "bias", .kerasRole = "beta"});
    }

protected:
    static float epsilonOf(const LayerCall& call) { return static_cast<float>(call.settings().number("epsilon")); }

    static std::string epsilonOption(const PyTorchWriter& torch)
    {
        return ifChanged(torch.layer.settings, "epsilon", "eps=" + torch.value("epsilon"));
    }
};

class GroupNormLayer : public SampleNorm {
public:
    GroupNormLayer()
        : SampleNorm({"group_norm", "Group norm",
                      "Normalises groups of channels within each sample, whatever the batch size.",
                      withTensors({setting::required(setting::integer("groups", "Groups", std::int64_t{1}, channelCount,
                                                                      "Must divide the channels.")),
                                   epsilonSetting()})})
    {
    }

    void plan(LayerRule& layer) const override
    {
        layer.requireGroupsDivide(layer.channels(), "channel");
        SampleNorm::plan(layer);
    }

    Variable forward(const LayerCall& call) const override
    {
        const Grouping grouping{call.input().grid(), static_cast<int>(call.settings().integer("groups")),
                                epsilonOf(call)};
        return ops::groupNorm(call.tape, call.input(), grouping, call.tensor("weight"), call.tensor("bias"));
    }

    /// It is written as PyTorch writes it, which runtimes know. GroupNormalization needs a later opset.
    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const Shape& shape = onnx.layer().input;
        const std::int64_t groups = onnx.settings().integer("groups");
        std::string y = onnx.reshape(onnx.input(Channels::First), {groups, elementCount(shape) / groups});
        y = onnx.add("InstanceNormalization", {y, onnx.filled(1, {groups}), onnx.filled(0, {groups})},
                     {{"epsilon", onnx.number("epsilon")}});
        y = onnx.add("Reshape", {y, onnx.integers(OnnxWriter::batchDims(shape, Channels::First, 0))});
        y = onnx.add("Mul", {y, onnx.tensor("weight", OnnxWriter::channelDims(shape))});
        return {onnx.add("Add", {y, onnx.tensor("bias", OnnxWriter::channelDims(shape))})};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call("nn.GroupNorm", {torch.value("groups"), torch.channels(), epsilonOption(torch)});
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {ifChanged(settings, "groups")};
    }
};

class LayerNormLayer : public SampleNorm {
public:
    LayerNormLayer()
        : SampleNorm({"layer_norm", "Layer norm", "Normalises the last axis at each position.",
                      withTensors({epsilonSetting()})})
    {
    }

    /// It is a group norm with one group, to which every position is a sample.
    Variable forward(const LayerCall& call) const override
    {
        return ops::layerNorm(call.tape, call.input(), epsilonOf(call), call.tensor("weight"), call.tensor("bias"));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        return {onnx.add("LayerNormalization", onnx.andBias({onnx.input(Channels::Last), onnx.tensor("weight")}),
                         {{"epsilon", onnx.number("epsilon")}}),
                Channels::Last};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call(torch.layer.input.size() == 1 ? "nn.LayerNorm" : torch.define(channelLayerNormClass),
                            {torch.channels(), epsilonOption(torch)});
    }
};

} // namespace

void addSampleNorms(LayerTypes& types)
{
    types.push_back(std::make_unique<GroupNormLayer>());
    types.push_back(std::make_unique<LayerNormLayer>());
}

} // namespace strata::layers
