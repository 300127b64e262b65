#include "layers/Definition.h"

namespace strata::layers {
namespace {

constexpr std::string_view flattenClass = R"(class FlattenChannelsLast(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.movedim(1, -1).flatten(1)
)";

constexpr std::string_view columnsClass = R"(class Columns(nn.Module):
    """From an image to a sequence with one step for each column: [batch, height * channels, width]."""

    def forward(self, x: Tensor) -> Tensor:
        return x.transpose(1, 2).flatten(1, 2)
)";

class FlattenLayer : public LayerType {
public:
    FlattenLayer()
        : LayerType(LayerFamily::Reshape,
                    {"flatten",
                     "Flatten",
                     "Lays all values out in one list.",
                     {setting::choice("order", "Order", {"channels_last", "channels_first"},
                                      "channels_last as Keras flattens, channels_first as PyTorch does.")}},
                    {.selectsValues = true})
    {
    }

    void plan(LayerRule& layer) const override { layer.output = {static_cast<int>(elementCount(layer.input))}; }

    Variable forward(const LayerCall& call) const override
    {
        Variable x = call.input();
        if (orderOf(call.settings()) == Channels::First) {
            const Shape rows = call.batchOf({static_cast<int>(x.grid().positions), x.channels()});
            x = ops::swapAxes(call.tape, ops::reshape(call.tape, x, rows), 1);
        }
        return ops::reshape(call.tape, x, call.batchOf(call.layer.output));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        return {onnx.add("Flatten", {onnx.input(orderOf(onnx.settings()))})};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call(
            orderOf(torch.layer.settings) == Channels::First ? "nn.Flatten" : torch.define(flattenClass), {});
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {ifChanged(settings, "order", "channels first")};
    }

private:
    static Channels orderOf(const Settings& settings)
    {
        return settings.text("order") == "channels_first" ? Channels::First : Channels::Last;
    }
};

class ColumnsLayer : public LayerType {
public:
    ColumnsLayer()
        : LayerType(LayerFamily::Reshape,
                    {"columns", "Columns", "Turns an image H×W×C into a sequence of W steps with H·C features."},
                    {.selectsValues = true})
    {
    }

    void plan(LayerRule& layer) const override
    {
        if (layer.spatialAxes() != 2)
            reject({}, fmt::format("It cuts an image, height×width×channels, into columns, but its input is {}.",
                                   formatShape(layer.input)));
        layer.output = {layer.input[1], layer.input[0] * layer.channels()};
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::reshape(call.tape, ops::swapAxes(call.tape, call.input(), 1), call.batchOf(call.layer.output));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        using Dims = OnnxWriter::Dims;
        const OnnxValue& x = onnx.inputs().front();
        const Shape& output = onnx.layer().output;
        const Dims order = x.channels == Channels::First ? Dims{0, 3, 2, 1} : Dims{0, 2, 1, 3};
        return {onnx.reshape(onnx.transpose(x.name, order), {output[0], output[1]}), Channels::Last};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override { return python::call(torch.define(columnsClass), {}); }
};

} // namespace

void addReshapes(LayerTypes& types)
{
    types.push_back(std::make_unique<FlattenLayer>());
    types.push_back(std::make_unique<ColumnsLayer>());
}

} // namespace strata::layers
