#include "layers/Definition.h"

#include <algorithm>
#include <numeric>

namespace strata::layers {
namespace {

Schema matrixProductSchema()
{
    return {"matmul",
            "Matrix product",
            "Multiplies its input, …×n×k, by an earlier layer's output, …×k×m, matrix by matrix.",
            {setting::make(SettingKind::Link, "with", "With", {}, {}, "The earlier layer that gives the right factor."),
             setting::flag("transpose", "Transpose", false, "The right factor is …×m×k.")}};
}

class MatrixProductLayer : public LayerType {
public:
    MatrixProductLayer() : LayerType(LayerFamily::Merge, matrixProductSchema()) {}

    void plan(LayerRule& layer) const override
    {
        if (layer.spatialAxes() == 0)
            reject({}, fmt::format("It multiplies matrices, but its input is a flat list of {}.",
                                   counted(layer.channels(), "value")));
        if (layer.inputs.size() < 2)
            reject("with", "It has nothing to multiply its input by.");
        const Shape& right = layer.inputs.back();
        const std::string sides = fmt::format("Its input is {} and {} gives {}.", formatShape(layer.input),
                                              layer.settings.text("with"), formatShape(right));
        if (right.size() != layer.input.size() || !std::equal(right.begin(), right.end() - 2, layer.input.begin()))
            reject("with", sides + " All but their last two axes must be equal.");

        const bool transposes = layer.settings.flag("transpose");
        const int depth = right.end()[transposes ? -1 : -2];
        const int columns = right.end()[transposes ? -2 : -1];
        if (depth != layer.channels()) {
            const std::string message =
                fmt::format("{} Rows of {} cannot be multiplied by columns of {}.", sides, layer.channels(), depth);
            if (columns == layer.channels())
                reject("transpose", message,
                       Problem::Fix{transposes ? "Do not transpose" : "Transpose it", !transposes});
            reject("with", message);
        }
        layer.output.back() = columns;
        layer.macs = volume(layer.output) * depth;
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::batchedProduct(call.tape, call.input(), call.inputs.back(),
                                   call.settings().flag("transpose") ? ops::Transpose::Yes : ops::Transpose::No);
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const std::string left = onnx.input(Channels::Last);
        std::string right = onnx.with(Channels::Last, onnx.inputs().back());
        if (onnx.settings().flag("transpose")) {
            OnnxWriter::Dims order(onnx.layer().input.size() + 1);
            std::iota(order.begin(), order.end(), 0);
            std::swap(order.end()[-2], order.back());
            right = onnx.transpose(right, order);
        }
        return {onnx.add("MatMul", {left, right}), Channels::Last};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return torch.lambda(fmt::format("(x.movedim(1, -1) @ other.movedim(1, {})).movedim(-1, 1)",
                                        torch.layer.settings.flag("transpose") ? -2 : -1),
                            "x, other");
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {ifChanged(settings, "transpose", "transposed")};
    }
};

} // namespace

void addMatrixProduct(LayerTypes& types)
{
    types.push_back(std::make_unique<MatrixProductLayer>());
}

} // namespace strata::layers
