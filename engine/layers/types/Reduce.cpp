#include "layers/Axes.h"

#include <fmt/format.h>

namespace strata::layers {
namespace {

Schema reduceSchema()
{
    return {"reduce",
            "Reduce",
            "Takes the mean, the sum or the largest value along some axes, which stay with the size 1.",
            {setting::choice("mode", "Mode", {"mean", "sum", "max"}, "What becomes of the values."),
             listSetting("axes", "Axes", {-1}, axisNumbers,
                         "The axes of a sample, from 0. -1 is the last, which holds the channels.")}};
}

class ReduceLayer : public LayerType {
public:
    ReduceLayer() : LayerType(LayerFamily::Pooling, reduceSchema()) {}

    void plan(LayerRule& layer) const override
    {
        for (const int axis : requireAxes(layer, "axes", {"Reduce the channels", {}})) {
            if (layer.settings.text("mode") == "max")
                requireIndexable(layer.input[axis]);
            layer.output[axis] = 1;
        }
    }

    /// The first axis goes first, since its rows are longest.
    Variable forward(const LayerCall& call) const override
    {
        using enum ops::Reduction;
        const std::string& mode = call.settings().text("mode");
        const ops::Reduction reduction = mode == "mean" ? Mean : mode == "sum" ? Sum : Max;
        Variable y = call.input();
        for (int axis = 1; axis <= std::ssize(call.layer.output); ++axis) {
            if (y.shape[axis] != call.layer.output[axis - 1])
                y = ops::reduce(call.tape, y, axis, reduction);
        }
        return y;
    }

    /// In opset 17, only ReduceSum takes its axes as an input.
    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        const std::string& mode = onnx.settings().text("mode");
        const std::vector<int> places = batchAxes(onnx.layer(), x.channels);
        const OnnxWriter::Dims axes(places.begin(), places.end());
        if (mode == "sum")
            return {onnx.add("ReduceSum", {x.name, onnx.integers(axes)}), x.channels};
        return {onnx.add(mode == "max" ? "ReduceMax" : "ReduceMean", {x.name}, {{"axes", axes}}), x.channels};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const std::string& mode = torch.layer.settings.text("mode");
        return torch.lambda(fmt::format("x.{}({}, keepdim=True)", mode == "max" ? "amax" : mode,
                                        python::tuple(batchAxes(torch.layer, Channels::First))));
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        const std::vector<int> axes = listOf(settings, "axes");
        return {fmt::format("{} over {} {}", settings.text("mode"), axes.size() == 1 ? "axis" : "axes",
                            fmt::join(axes, ", "))};
    }

private:
    static std::vector<int> batchAxes(const PlannedLayer& layer, Channels channels)
    {
        std::vector<int> axes = axesOf(layer.settings, "axes", layer.input);
        for (int& axis : axes)
            axis = batchAxis(layer.input, axis, channels);
        return axes;
    }
};

} // namespace

void addReduce(LayerTypes& types)
{
    types.push_back(std::make_unique<ReduceLayer>());
}

} // namespace strata::layers
