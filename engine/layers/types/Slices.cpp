#include "layers/Axes.h"
#include "layers/Catalogue.h"

namespace strata::layers {
namespace {

constexpr Range anyPosition{.low = -longestAxis, .high = longestAxis};

void requireSteps(const LayerRule& layer)
{
    if (layer.spatialAxes() == 1)
        return;
    Settings tokens(findLayerType("tokens")->schema);
    reject({}, fmt::format("It reads a sequence, steps×channels, but its input is {}.", formatShape(layer.input)),
           Problem::Fix{.label = "Line its positions up as steps", .inserted = {tokens.set("positions", false)}});
}

class TakeLayer : public LayerType {
public:
    TakeLayer()
        : LayerType(LayerFamily::Reshape,
                    {"take",
                     "Take",
                     "Keeps one step of a sequence, such as the class token.",
                     {setting::integer("index", "Index", std::int64_t{0}, anyPosition,
                                       "The step, from 0. A negative one counts from the end.")}},
                    {.selectsValues = true})
    {
    }

    void plan(LayerRule& layer) const override
    {
        requireSteps(layer);
        const int step = stepOf(layer.settings, layer.input);
        if (step < 0 || step >= layer.input.front())
            reject("index",
                   fmt::format("Its input has {}, so there is no step {}. They count from 0.",
                               counted(layer.input.front(), "step"), layer.size("index")),
                   step < 0 ? Problem::Fix{"Take the first step", {}}
                            : Problem::Fix{"Take the last step", std::int64_t{-1}});
        layer.output = {layer.channels()};
    }

    Variable forward(const LayerCall& call) const override
    {
        const Variable step = ops::slice(call.tape, call.input(), 1, stepOf(call.settings(), call.layer.input), 1);
        return ops::reshape(call.tape, step, call.batchOf(call.layer.output));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        const int step = stepOf(onnx.settings(), x.shape);
        return {onnx.add("Flatten", {onnx.slice(x.name, batchAxis(x.shape, 0, x.channels), step, step + 1)})};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return torch.lambda(fmt::format("x[:, :, {}]", torch.value("index")));
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {settings.integer("index") == -1 ? "last step" : fmt::format("step {}", settings.integer("index"))};
    }

private:
    static int stepOf(const Settings& settings, const Shape& input)
    {
        return fromStart(settings.integer("index"), input.front());
    }
};

class GridLayer : public LayerType {
public:
    GridLayer()
        : LayerType(LayerFamily::Reshape,
                    {"grid",
                     "Grid",
                     "Lays the last steps of a sequence out as an image or a volume again.",
                     {likeSetting("The earlier layer whose spatial shape the steps take.")}},
                    {.selectsValues = true})
    {
    }

    void plan(LayerRule& layer) const override
    {
        requireSteps(layer);
        if (layer.like.empty())
            reject("like", "It needs an earlier layer, whose spatial shape the steps take.");
        const std::string given = fmt::format("{} gives {}", layer.settings.text("like"), formatShape(layer.like));
        if (layer.like.size() == 1)
            reject("like", given + ", a flat list that has no spatial shape.");
        if (positionsIn(layer.like) > layer.input.front())
            reject("like",
                   fmt::format("{}, which has {}, but its input has only {}.", given,
                               counted(positionsIn(layer.like), "position"), counted(layer.input.front(), "step")));
        layer.output = layer.like;
        layer.output.back() = layer.channels();
    }

    Variable forward(const LayerCall& call) const override
    {
        const Variable steps =
            ops::slice(call.tape, call.input(), 1, skipped(call.layer), positionsIn(call.layer.output));
        return ops::reshape(call.tape, steps, call.batchOf(call.layer.output));
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const PlannedLayer& layer = onnx.layer();
        std::string steps = onnx.input(Channels::Last);
        if (skipped(layer) > 0)
            steps = onnx.slice(steps, 1, skipped(layer), layer.input.front());
        return {onnx.reshape(steps, {layer.output.begin(), layer.output.end()}), Channels::Last};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const Shape size(torch.layer.output.begin(), torch.layer.output.end() - 1);
        return torch.lambda(fmt::format("x[:, :, {}:].unflatten(2, {})", skipped(torch.layer), python::tuple(size)));
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {settings.has("like") ? "like " + settings.text("like") : ""};
    }

private:
    static int skipped(const PlannedLayer& layer) { return layer.input.front() - positionsIn(layer.output); }
};

Schema sliceSchema()
{
    using namespace setting;
    constexpr Range positions{.low = 1, .high = longestAxis};
    return {"slice",
            "Slice",
            "Keeps a part of one axis, such as half of the channels.",
            {integer("axis", "Axis", std::int64_t{-1}, axisNumbers,
                     "The axis of a sample, from 0. -1 is the last, which holds the channels."),
             integer("start", "Start", std::int64_t{0}, anyPosition,
                     "The first position that is kept. A negative one counts from the end."),
             required(integer("count", "Count", std::int64_t{1}, positions, "How many are kept.")),
             integer("step", "Step", std::int64_t{1}, positions, "The distance between them.")}};
}

class SliceLayer : public LayerType {
public:
    SliceLayer() : LayerType(LayerFamily::Reshape, sliceSchema(), {.selectsValues = true}) {}

    void plan(LayerRule& layer) const override
    {
        requireAxes(layer, "axis", {"Slice the channels", {}});
        const auto [axis, start, count, step] = stretchOf(layer.settings, layer.input);
        const std::string has = fmt::format("Axis {} of its input {} has {}", axis, formatShape(layer.input),
                                            counted(layer.input[axis], "position"));
        if (start < 0 || start >= layer.input[axis])
            reject("start", fmt::format("{}, so it cannot start at {}.", has, layer.size("start")),
                   Problem::Fix{"Start at 0", {}});
        if (const int most = (layer.input[axis] - 1 - start) / step + 1; count > most)
            reject("count",
                   fmt::format("{}, so it can keep {} but not {}.", has, formatCount(most), formatCount(count)),
                   Problem::Fix{"Keep " + formatCount(most), std::int64_t{most}});
        layer.output[axis] = count;
    }

    Variable forward(const LayerCall& call) const override
    {
        const auto [axis, start, count, step] = stretchOf(call.settings(), call.layer.input);
        return ops::slice(call.tape, call.input(), axis + 1, start, count, step);
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const OnnxValue& x = onnx.inputs().front();
        const Stretch kept = stretchOf(onnx.settings(), x.shape);
        return {onnx.slice(x.name, batchAxis(x.shape, kept.axis, x.channels), kept.start, kept.end(), kept.step),
                x.channels};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        const Stretch kept = stretchOf(torch.layer.settings, torch.layer.input);
        std::string whole;
        for (int axis = 0; axis < batchAxis(torch.layer.input, kept.axis); ++axis)
            whole += ":, ";
        return torch.lambda(fmt::format("x[{}{}:{}{}]", whole, kept.start, kept.end(),
                                        kept.step == 1 ? "" : fmt::format(":{}", kept.step)));
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {fmt::format("{} from {}", settings.integer("count"), settings.integer("start")),
                ifChanged(settings, "step"), ifChanged(settings, "axis")};
    }

private:
    struct Stretch {
        int axis, start, count, step;

        int end() const { return start + (count - 1) * step + 1; }
    };

    static Stretch stretchOf(const Settings& settings, const Shape& input)
    {
        const int axis = fromStart(settings.integer("axis"), std::ssize(input));
        return {axis, fromStart(settings.integer("start"), input[axis]), static_cast<int>(settings.integer("count")),
                static_cast<int>(settings.integer("step"))};
    }
};

} // namespace

void addSlices(LayerTypes& types)
{
    types.push_back(std::make_unique<TakeLayer>());
    types.push_back(std::make_unique<GridLayer>());
    types.push_back(std::make_unique<SliceLayer>());
}

} // namespace strata::layers
