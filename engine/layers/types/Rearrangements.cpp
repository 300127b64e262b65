#include "layers/Axes.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace strata::layers {
namespace {

constexpr Range sizeOrOpen{.low = -1, .high = longestAxis};

class ReshapeLayer : public LayerType {
public:
    ReshapeLayer()
        : LayerType(LayerFamily::Reshape,
                    {"reshape",
                     "Reshape",
                     "Gives the values another shape, in the order in which they are stored: channels last.",
                     {listSetting("shape", "Shape", {-1}, sizeOrOpen, "The sizes. One may be -1, for what is left.")}},
                    {.selectsValues = true})
    {
    }

    void plan(LayerRule& layer) const override
    {
        Shape& shape = layer.output = requireShape(layer);
        if (std::ranges::count(shape, -1) > 1)
            reject("shape", "Only one size may be -1.");
        const std::string asked = formatShape(shape);
        const std::int64_t values = elementCount(layer.input);
        const auto open = std::ranges::find(shape, -1);
        if (open != shape.end())
            *open = static_cast<int>(volume(layer.input) / -volume(shape));
        if (volume(shape) != volume(layer.input))
            reject("shape",
                   fmt::format("Its input {} has {}, which cannot be laid out as {}.", formatShape(layer.input),
                               counted(values, "value"), asked),
                   leaveOneOpen(shape, values));
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::reshape(call.tape, call.input(), call.batchOf(call.layer.output));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const Shape& output = onnx.layer().output;
        return {onnx.reshape(onnx.input(Channels::Last), {output.begin(), output.end()}), Channels::Last};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        Shape sizes = torch.layer.output;
        sizes.insert(sizes.begin(), -1);
        return torch.lambda(fmt::format("x.movedim(1, -1).reshape{}.movedim(-1, 1)", python::tuple(sizes)));
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {"to " + formatShape(listOf(settings, "shape"))};
    }

private:
    static std::optional<Problem::Fix> leaveOneOpen(const Shape& shape, std::int64_t values)
    {
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            Shape fitting = shape;
            fitting[axis] = 1;
            const double others = volume(fitting);
            if (others < 1 || others > static_cast<double>(values) || values % elementCount(fitting) != 0)
                continue;
            fitting[axis] = static_cast<int>(values / elementCount(fitting));
            return Problem::Fix{"Use " + formatShape(fitting), fitting};
        }
        return {};
    }
};

class TransposeLayer : public LayerType {
public:
    TransposeLayer()
        : LayerType(LayerFamily::Reshape,
                    {"transpose",
                     "Transpose",
                     "Puts a sample's axes in another order.",
                     {listSetting("order", "Order", {1, 0}, axisNumbers,
                                  "For each axis of the output, the input's axis that it is, from 0.")}},
                    {.selectsValues = true, .reordersAxes = true})
    {
    }

    void plan(LayerRule& layer) const override
    {
        std::vector<int> reversed(layer.input.size());
        std::iota(reversed.rbegin(), reversed.rend(), 0);
        const Problem::Fix reverse{"Reverse the axes", reversed};
        const std::vector<int> order = requireAxes(layer, "order", reverse);
        if (order.size() != layer.input.size())
            reject("order",
                   fmt::format("It lists {}, but its input {} has {}.", counted(std::ssize(order), "axis", "axes"),
                               formatShape(layer.input), layer.input.size()),
                   reverse);
        std::ranges::transform(order, layer.output.begin(), [&](int axis) { return layer.input[axis]; });
    }

    Variable forward(const LayerCall& call) const override
    {
        return ops::permute(call.tape, call.input(), batchOrder(call.layer, Channels::Last));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        const std::vector<int> order = batchOrder(onnx.layer(), x.channels);
        return {onnx.transpose(x.name, {order.begin(), order.end()}), x.channels};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return torch.lambda("x.permute" + python::tuple(batchOrder(torch.layer, Channels::First)));
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {fmt::format("axes {}", fmt::join(listOf(settings, "order"), ", "))};
    }

private:
    static std::vector<int> batchOrder(const PlannedLayer& layer, Channels channels)
    {
        const std::vector<int> axes = axesOf(layer.settings, "order", layer.input);
        std::vector<int> order(axes.size() + 1);
        for (int axis = 0; axis < std::ssize(axes); ++axis)
            order[batchAxis(layer.output, axis, channels)] = batchAxis(layer.input, axes[axis], channels);
        return order;
    }
};

class ShuffleLayer : public LayerType {
public:
    ShuffleLayer()
        : LayerType(LayerFamily::Reshape,
                    {"shuffle",
                     "Channel shuffle",
                     "Interleaves groups of channels, as ShuffleNet does.",
                     {setting::required(setting::integer("groups", "Groups", std::int64_t{2}, channelCount,
                                                         "Must divide the channels."))}},
                    {.selectsValues = true})
    {
    }

    void plan(LayerRule& layer) const override { layer.requireGroupsDivide(layer.channels(), "channel"); }

    Variable forward(const LayerCall& call) const override
    {
        const Variable& x = call.input();
        const int groups = static_cast<int>(call.settings().integer("groups"));
        const Shape split = call.batchOf({positionsIn(call.layer.input), groups, x.channels() / groups});
        return ops::reshape(call.tape, ops::swapAxes(call.tape, ops::reshape(call.tape, x, split), 2), x.shape);
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const Shape sizes = channelsFirst(onnx.layer().input);
        const std::int64_t groups = onnx.settings().integer("groups");
        OnnxWriter::Dims split{groups, sizes.front() / groups};
        split.insert(split.end(), sizes.begin() + 1, sizes.end());
        OnnxWriter::Dims order(split.size() + 1);
        std::iota(order.begin(), order.end(), 0);
        std::swap(order[1], order[2]);
        const std::string swapped = onnx.transpose(onnx.reshape(onnx.input(Channels::First), split), order);
        return {onnx.reshape(swapped, {sizes.begin(), sizes.end()})};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return torch.lambda(
            fmt::format("x.unflatten(1, ({}, -1)).transpose(1, 2).flatten(1, 2)", torch.value("groups")));
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {counted(settings.integer("groups"), "group")};
    }
};

class ExpandLayer : public LayerType {
public:
    ExpandLayer()
        : LayerType(LayerFamily::Reshape,
                    {"expand",
                     "Expand",
                     "Repeats the axes of size 1, so that a merge can join the result with a larger output.",
                     {listSetting("shape", "Shape", {-1}, sizeOrOpen, "A size for each axis. -1 keeps the input's.")}},
                    {.selectsValues = true})
    {
    }

    void plan(LayerRule& layer) const override
    {
        const Shape asked = requireShape(layer);
        bool fits = asked.size() == layer.input.size();
        for (std::size_t axis = 0; axis < std::min(asked.size(), layer.input.size()); ++axis) {
            if (asked[axis] != -1 && layer.input[axis] == 1)
                layer.output[axis] = asked[axis];
            fits = fits && (asked[axis] == -1 || asked[axis] == layer.output[axis]);
        }
        if (!fits)
            reject(
                "shape",
                fmt::format("Its input {} cannot be expanded to {}. It keeps its axes, and only those of size 1 grow.",
                            formatShape(layer.input), formatShape(asked)),
                Problem::Fix{"Use " + formatShape(layer.output), layer.output});
    }

    Variable forward(const LayerCall& call) const override
    {
        Variable y = call.input();
        for (int axis = static_cast<int>(call.layer.output.size()); axis > 0; --axis) {
            if (const int count = call.layer.output[axis - 1]; count != y.shape[axis])
                y = ops::expand(call.tape, y, axis, count);
        }
        return y;
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        return {onnx.add("Expand", {x.name, onnx.integers(OnnxWriter::batchDims(onnx.layer().output, x.channels, 1))}),
                x.channels};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        Shape sizes = channelsFirst(torch.layer.output);
        sizes.insert(sizes.begin(), -1);
        return torch.lambda("x.expand" + python::tuple(sizes));
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {"to " + formatShape(listOf(settings, "shape"))};
    }
};

} // namespace

void addRearrangements(LayerTypes& types)
{
    types.push_back(std::make_unique<ShuffleLayer>());
    types.push_back(std::make_unique<ReshapeLayer>());
    types.push_back(std::make_unique<TransposeLayer>());
    types.push_back(std::make_unique<ExpandLayer>());
}

} // namespace strata::layers
