#include "layers/Definition.h"
#include "layers/Fusable.h"

#include <algorithm>

namespace strata::layers {
namespace {

constexpr std::string_view withoutFunction = R"(def without(parameter: str, layer: nn.Module) -> nn.Module:
    setattr(layer, parameter, None)
    return layer
)";

constexpr std::string_view anyAxesNormClass = R"(class BatchNormNd(nn.BatchNorm1d):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.flatten(2)).reshape(x.shape)
)";

Schema batchNormSchema()
{
    using namespace setting;
    return {"batch_norm", "Batch norm",
            "Normalises each channel over the batch in training, and by running statistics in evaluation.",
            withTensors({number("decay", "Decay", 0.9, {.low = 0, .high = 1},
                                "The share of the running statistics that each step keeps. It matters only where "
                                "training.recalibrate is off."),
                         epsilonSetting(), flag("scale", "Scale", true, "Learn a factor for each channel."),
                         flag("center", "Shift", true, "Learn an offset for each channel.")})};
}

class BatchNormLayer : public LayerType {
public:
    BatchNormLayer() : LayerType(LayerFamily::Normalisation, batchNormSchema()) {}

    void plan(LayerRule& layer) const override
    {
        constexpr TensorKind statistic = TensorKind::Statistic;
        if (layer.settings.flag("scale"))
            addPerChannel(layer, "scale", {.name = "weight", .kerasRole = "gamma", .initializer = ones});
        if (layer.settings.flag("center"))
            addPerChannel(layer, "shift", {.name = "bias", .kerasRole = "beta"});
        addPerChannel(layer, "mean", {.name = "running_mean", .kerasRole = "moving_mean", .kind = statistic});
        addPerChannel(layer, "variance",
                      {.name = "running_var", .kerasRole = "moving_variance", .kind = statistic, .initializer = ones});
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::batchNorm(call.tape, call.input(), batchNormOf(call), Rectify::No);
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const PlannedLayer& layer = onnx.layer();
        const auto tensorOr = [&](const std::string& role, float absent) {
            return layer.tensors.contains(role) ? onnx.tensor(role) : onnx.filled(absent, {layer.input.back()});
        };
        return {onnx.add("BatchNormalization",
                         {onnx.input(Channels::First), tensorOr("weight", 1), tensorOr("bias", 0),
                          onnx.tensor("running_mean"), onnx.tensor("running_var")},
                         {{"epsilon", onnx.number("epsilon")}, {"momentum", onnx.number("decay")}})};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const PlannedLayer& layer = torch.layer;
        const std::size_t axes = std::max<std::size_t>(layer.input.size() - 1, 1);
        std::string norm =
            python::call(axes > 3 ? torch.define(anyAxesNormClass) : fmt::format("nn.BatchNorm{}d", axes),
                         {torch.channels(), ifChanged(layer.settings, "epsilon", "eps=" + torch.value("epsilon")),
                          python::keyword("momentum", fmt::format("{:g}", 1 - layer.settings.number("decay")), "0.1")});
        for (const char* role : {"weight", "bias"}) {
            if (!layer.tensors.contains(role))
                norm = fmt::format("{}(\"{}\", {})", torch.define(withoutFunction), role, norm);
        }
        return norm;
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {ifChanged(settings, "decay")};
    }
};

} // namespace

ops::BatchNorm batchNormOf(const LayerCall& call)
{
    return {.scale = call.tensor("weight"),
            .shift = call.tensor("bias"),
            .runningMean = call.tensor("running_mean").value,
            .runningVariance = call.tensor("running_var").value,
            .epsilon = static_cast<float>(call.settings().number("epsilon")),
            .momentum = {static_cast<float>(1 - call.settings().number("decay"))},
            .batchStatistics = call.batchStatistics && !call.layer.frozen};
}

void addBatchNorm(LayerTypes& types)
{
    types.push_back(std::make_unique<BatchNormLayer>());
}

} // namespace strata::layers
