#include "layers/Axes.h"
#include "layers/Windows.h"

#include <algorithm>

namespace strata::layers {
namespace {

Schema padSchema()
{
    Setting padding = setting::required(paddingSetting({}));
    padding.initial = std::int64_t{1};
    padding.help = "The cells to add: one number, or for each axis a number or a [before, after] pair.";
    return {"pad",
            "Pad",
            "Adds cells around a sequence, an image or a volume.",
            {padding, setting::choice("mode", "Mode", {"zeros", "reflect", "edge", "wrap"},
                                      "reflect mirrors the input without repeating its edge, edge repeats that, and "
                                      "wrap goes on from the other side.")}};
}

/// Gives the position that each cell of the padded axis is copied from.
ops::GatherRule paddingRule(const WindowAxis& axis, const std::string& mode)
{
    return [axis, reflects = mode == "reflect", wraps = mode == "wrap"](int cell) {
        const int position = cell - axis.padding.before;
        const int edge = std::clamp(position, 0, axis.input - 1);
        int source = edge;
        if (reflects)
            source = 2 * edge - position;
        else if (wraps)
            source = (position + axis.input) % axis.input;
        return std::array<ops::GatherTerm, 2>{{{source, 1}}};
    };
}

class PadLayer : public LayerType {
public:
    PadLayer() : LayerType(LayerFamily::Reshape, padSchema()) {}

    void plan(LayerRule& layer) const override
    {
        layer.requireSpatialAxes();
        for (int axis = 0; axis < layer.spatialAxes(); ++axis) {
            WindowAxis& window = layer.window.emplace_back(WindowAxis{.input = layer.input[axis]});
            window.padding = paddingOnAxis(layer, window, axis);
            layer.output[axis] = window.padded();
            if (!layer.settings.isInitial("mode"))
                requireCellsToCopy(layer, window);
        }
    }

    Variable forward(const LayerCall& call) const override
    {
        const std::string& mode = call.settings().text("mode");
        Variable y = call.input();
        for (int axis = static_cast<int>(call.layer.window.size()); axis > 0; --axis) {
            const WindowAxis& window = call.layer.window[axis - 1];
            if (window.padding != Padding{})
                y = mode == "zeros" ? ops::padWithZeros(call.tape, y, axis, window.padding)
                                    : ops::gather(call.tape, y, axis, window.padded(), paddingRule(window, mode));
        }
        return y;
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        const std::string& mode = onnx.settings().text("mode");
        if (mode == "wrap")
            return {wrapped(onnx, x), x.channels};
        const Window& window = onnx.layer().window;
        const std::size_t rank = x.shape.size() + 1;
        OnnxWriter::Dims pads(2 * rank);
        for (int axis = 0; axis < std::ssize(window); ++axis) {
            pads[batchAxis(x.shape, axis, x.channels)] = window[axis].padding.before;
            pads[rank + batchAxis(x.shape, axis, x.channels)] = window[axis].padding.after;
        }
        return {onnx.add("Pad", {x.name, onnx.integers(pads)}, {{"mode", mode == "zeros" ? "constant" : mode}}),
                x.channels};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        static const std::map<std::string, std::string> modes{
            {"zeros", ""}, {"reflect", "\"reflect\""}, {"edge", "\"replicate\""}, {"wrap", "\"circular\""}};
        return torch.lambda(python::call(
            "nn.functional.pad", {"x", pyTorchSides(torch.layer.window), modes.at(torch.layer.settings.text("mode"))}));
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {"by " + formatValue(settings.value("padding")), ifChanged(settings, "mode", settings.text("mode"))};
    }

private:
    static void requireCellsToCopy(const LayerRule& layer, const WindowAxis& axis)
    {
        requireOneToThreeSpatialAxes(layer);
        requireIndexable(axis.padded());
        const std::string& mode = layer.settings.text("mode");
        const int widest = std::max(axis.padding.before, axis.padding.after);
        if (const int most = mode == "reflect" ? axis.input - 1 : axis.input; mode != "edge" && widest > most)
            reject("mode",
                   fmt::format("It adds {} to one side, but on an axis of {}, \"{}\" can add only {}.",
                               counted(widest, "cell"), axis.input, mode, most),
                   Problem::Fix{"Repeat the edge", std::string("edge")});
    }

    /// Pad has this mode only from opset 19 on.
    static std::string wrapped(OnnxWriter& onnx, const OnnxValue& x)
    {
        std::string y = x.name;
        for (int axis = 0; axis < std::ssize(onnx.layer().window); ++axis) {
            const auto [before, after] = onnx.layer().window[axis].padding;
            const std::int64_t along = batchAxis(x.shape, axis, x.channels);
            OnnxWriter::Names parts{y};
            if (before > 0)
                parts.insert(parts.begin(), onnx.slice(y, along, x.shape[axis] - before, x.shape[axis]));
            if (after > 0)
                parts.push_back(onnx.slice(y, along, 0, after));
            if (parts.size() > 1)
                y = onnx.add("Concat", parts, {{"axis", along}});
        }
        return y;
    }
};

} // namespace

void addPad(LayerTypes& types)
{
    types.push_back(std::make_unique<PadLayer>());
}

} // namespace strata::layers
