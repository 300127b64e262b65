#include "layers/Axes.h"
#include "layers/Windows.h"

#include <algorithm>

namespace strata::layers {
namespace {

Schema upsampleSchema()
{
    Setting size =
        sizesSetting("size", "Size", {}, "The output's size, in place of factor and like. It may be smaller.");
    size.range.high = ops::longestIndexedAxis;
    return {"upsample",
            "Upsample",
            "Resizes a sequence, an image or a volume by interpolation.",
            {setting::choice("mode", "Mode", {"nearest", "linear"}, "linear is bilinear in 2D and trilinear in 3D."),
             sizesSetting("factor", "Factor", std::int64_t{2}, "How many times larger the output is."),
             likeSetting("An earlier layer whose spatial size it takes, in place of the factor."), size,
             setting::flag("align_corners", "Align corners", false,
                           "Under linear, the first and last pixels' centres meet, rather than their outer edges.")}};
}

/// How one axis changes its length.
struct Resizing {
    int from = 1;
    int to = 1;

    /// It rounds as PyTorch does, in single precision.
    int nearest(int position) const
    {
        const float spacing = static_cast<float>(from) / static_cast<float>(to);
        return std::min(static_cast<int>(static_cast<float>(position) * spacing), from - 1);
    }

    /// ONNX divides by the factor, which for some sizes, such as 14 to 16, rounds to another neighbour.
    bool roundsAsInOnnx() const
    {
        const float factor = static_cast<float>(to) / static_cast<float>(from);
        for (int position = 0; position < to; ++position) {
            if (static_cast<int>(static_cast<float>(position) / factor) != nearest(position))
                return false;
        }
        return true;
    }

    std::array<ops::GatherTerm, 2> neighbours(int position, bool alignsCorners) const
    {
        const double unbounded =
            alignsCorners ? position * (from - 1.0) / std::max(to - 1, 1) : (position + 0.5) * from / to - 0.5;
        const double place = std::clamp(unbounded, 0.0, from - 1.0);
        const int before = static_cast<int>(place);
        const auto share = static_cast<float>(place - before);
        return {{{before, 1 - share}, {before + 1, share}}};
    }
};

std::vector<Resizing> resizingsOf(const PlannedLayer& layer)
{
    std::vector<Resizing> axes(layer.input.size() - 1);
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
        axes[axis] = {layer.input[axis], layer.output[axis]};
    return axes;
}

class UpsampleLayer : public LayerType {
public:
    UpsampleLayer() : LayerType(LayerFamily::Pooling, upsampleSchema()) {}

    void plan(LayerRule& layer) const override
    {
        requireOneToThreeSpatialAxes(layer);
        if (layer.settings.flag("align_corners") && !isLinear(layer.settings))
            reject("align_corners", "Only the mode \"linear\" can align corners.",
                   Problem::Fix{"Do not align corners", {}});
        for (int axis = 0; axis < layer.spatialAxes(); ++axis) {
            const std::int64_t length = lengthOf(layer, axis);
            requireIndexable(std::max<std::int64_t>(length, layer.input[axis]));
            layer.output[axis] = static_cast<int>(length);
        }
    }

    /// The last axis goes first, while there are fewest of its short rows.
    Variable forward(const LayerCall& call) const override
    {
        const bool linear = isLinear(call.settings());
        const bool alignsCorners = call.settings().flag("align_corners");
        const std::vector<Resizing> axes = resizingsOf(call.layer);
        Variable y = call.input();
        for (int axis = static_cast<int>(axes.size()); axis > 0; --axis) {
            const Resizing resizing = axes[axis - 1];
            if (resizing.from == resizing.to)
                continue;
            y = ops::gather(call.tape, y, axis, resizing.to, [=](int position) {
                return linear ? resizing.neighbours(position, alignsCorners)
                              : std::array<ops::GatherTerm, 2>{{{resizing.nearest(position), 1}}};
            });
        }
        return y;
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const bool linear = isLinear(onnx.settings());
        const std::vector<Resizing> axes = resizingsOf(onnx.layer());
        const std::string x = onnx.input(Channels::First);
        if (!linear && !std::ranges::all_of(axes, &Resizing::roundsAsInOnnx))
            return {gatherNearest(onnx, x, axes)};

        OnnxWriter::Attributes attributes{{"mode", onnx.settings().text("mode")}};
        const char* centres = onnx.settings().flag("align_corners") ? "align_corners" : "half_pixel";
        attributes["coordinate_transformation_mode"] = std::string(linear ? centres : "asymmetric");
        if (!linear)
            attributes["nearest_mode"] = std::string("floor");
        const Shape sizes = channelsFirst(onnx.layer().output);
        return {onnx.add("Resize", {x, "", "", onnx.afterBatchSize({sizes.begin(), sizes.end()})}, attributes)};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const Shape size(torch.layer.output.begin(), torch.layer.output.end() - 1);
        const char* linear =
            std::array{"mode=\"linear\"", "mode=\"bilinear\"", "mode=\"trilinear\""}.at(size.size() - 1);
        return python::call("nn.Upsample", {python::tuple(size), isLinear(torch.layer.settings) ? linear : "",
                                            torch.option("align_corners")});
    }

    std::vector<std::string> describe(const Settings& settings, int spatialAxes) const override
    {
        std::string size = "by " + formatSizes(settings.value("factor"), 1);
        if (settings.has("size"))
            size = "to " + formatSizes(settings.value("size"), spatialAxes);
        else if (settings.has("like"))
            size = "like " + settings.text("like");
        return {size, ifChanged(settings, "mode", "linear"), ifChanged(settings, "align_corners", "corners aligned")};
    }

private:
    static bool isLinear(const Settings& settings) { return settings.text("mode") == "linear"; }

    static std::int64_t lengthOf(const LayerRule& layer, int axis)
    {
        if (layer.settings.has("size"))
            return sizeOnAxis(layer, "size", axis);
        if (layer.like.empty())
            return std::int64_t{layer.input[axis]} * sizeOnAxis(layer, "factor", axis);
        if (layer.like.size() != layer.input.size())
            reject("like", fmt::format("Its input is {} and {} gives {}. They must have the same number of axes.",
                                       formatShape(layer.input), layer.settings.text("like"), formatShape(layer.like)));
        return layer.like[axis];
    }

    static std::string gatherNearest(OnnxWriter& onnx, std::string x, const std::vector<Resizing>& axes)
    {
        for (std::int64_t axis = 0; axis < std::ssize(axes); ++axis) {
            OnnxWriter::Dims sources(axes[axis].to);
            for (int position = 0; position < axes[axis].to; ++position)
                sources[position] = axes[axis].nearest(position);
            x = onnx.add("Gather", {x, onnx.integers(sources)}, {{"axis", axis + 2}});
        }
        return x;
    }
};

} // namespace

void addUpsample(LayerTypes& types)
{
    types.push_back(std::make_unique<UpsampleLayer>());
}

} // namespace strata::layers
