#include "exchange/onnx/tracing/Ports.h"

#include "core/Text.h"
#include "data/formats/Unicode.h"
#include "exchange/onnx/tracing/Fusing.h"
#include "exchange/onnx/tracing/Layouts.h"
#include "exchange/onnx/tracing/Tracer.h"
#include "layers/Catalogue.h"

#include <algorithm>
#include <cmath>

namespace strata::onnx {
namespace {

constexpr int mostColours = 4;
constexpr int mostInputValues = 1 << 28;

void requireOne(const std::vector<Port>& ports, const std::string& what)
{
    if (ports.size() == 1)
        return;
    std::vector<std::string> names(ports.size());
    std::ranges::transform(ports, names.begin(), &Port::name);
    throw InputError("graph: It has {}{}{}, and a model has one.", counted(std::ssize(ports), what),
                     ports.empty() ? "" : ", ", data::someOf(names));
}

/// With an open batch as one sample, and other open sizes as they commonly are.
Dims fixedDims(const Port& input)
{
    if (input.dims.size() < 2 || input.dims.size() > 5)
        throw InputError("It has {}, and Strata takes the batch and one to four more.",
                         counted(std::ssize(input.dims), "axis", "axes"));
    Dims dims = input.dims;
    std::replace(dims.begin(), dims.begin() + 1, openSize, std::int64_t{1});
    std::ranges::replace(dims, openSize, dims.size() == 4 ? 224 : 64);
    if (countOf(dims) > mostInputValues)
        throw InputError("At {}, it is larger than the limit of {} values.", formatDims(dims),
                         formatCount(mostInputValues));
    return dims;
}

/// Such a file has its input with the channels first, and its output with the channels last.
bool looksExported(const Graph& graph)
{
    return graph.producer == "Strata" && graph.inputs.front().name == "input" && graph.outputs.front().name == "scores";
}

std::vector<InputLayout> layoutsOf(const Dims& dims, const Shape& known, bool isStratas)
{
    std::vector<InputLayout> layouts;
    const Shape sample(dims.begin() + 1, dims.end());
    Dims one = dims;
    one.front() = 1;
    const auto offer = [&](const Shape& shape, View (*stored)(const Shape&)) {
        if (shape.empty() || shape.size() > 4 || elementCount(shape) != elementCount(sample))
            return;
        if (const std::optional<View> view = reshaped(stored(shape), one)) {
            const InputLayout layout{shape, {.view = *view, .batch = {.samples = dims.front()}}};
            if (std::ranges::find(layouts, layout) == layouts.end())
                layouts.push_back(layout);
        }
    };
    Shape rotated = sample;
    std::ranges::rotate(rotated, rotated.begin() + 1);
    Shape extended = sample;
    extended.push_back(1);

    offer(known, channelsFirst);
    if (!isStratas && (sample.size() == 2 || (sample.back() <= mostColours && sample.front() > mostColours)))
        offer(sample, channelsLast);
    offer(rotated, channelsFirst);
    offer(sample, channelsLast);
    offer(extended, channelsLast);
    if (sample.size() == 1) { // A square image as one row of numbers.
        for (const int colours : {1, 3}) {
            const auto side = static_cast<int>(std::lround(std::sqrt(1.0 * sample.front() / colours)));
            offer({side, side, colours}, channelsFirst);
            offer({side, side, colours}, channelsLast);
        }
    }
    if (sample.size() == 2) { // PyTorch's sequences have the steps before the batch.
        const Shape sequence = asShape({dims[0], dims[2]});
        layouts.push_back(
            {sequence, transposed({.view = channelsLast(sequence), .batch = {.samples = dims[1]}}, {1, 0, 2})});
    }
    return layouts;
}

/// Gives a step that holds a sample of the graph's output, with its channels last.
int outputStep(Steps& steps, const Flow& y, bool isStratas)
{
    View axes = y.view;
    const auto batch = y.batch.samples > 1 ? axes.begin() + y.batch.axis : std::ranges::find(axes, Axis());
    if (batch != axes.end() && batch->empty())
        axes.erase(batch);
    if (axes.size() < 2 || isStratas)
        return storedAs(steps, y, axes).step;

    const Axis channels = plainAxis(steps.channelsOf(y));
    if (steps.shapeOf(y).size() == 1 && std::ranges::count(axes, channels) > 0)
        return y.step;
    const bool endsInChannels = axes.back() == channels && axes.front() != channels;
    if (!endsInChannels && (axes.size() > 2 || inStoredOrder({axes.front()}) == channels))
        std::ranges::rotate(axes, axes.begin() + 1);
    return storedAs(steps, y, axes).step;
}

/// Whether the input has to be rearranged for the first layer that mixes its channels.
bool startsWithDetour(Steps& steps, int last)
{
    const std::vector<int> reads = steps.readsOnTheWayTo(last);
    for (int at = 1; at <= last; ++at) {
        const Step& step = steps[at];
        if (reads[at] == 0)
            continue;
        if (step.kind == "transpose" || step.kind == "reshape")
            return true;
        if (step.kind == "attention" || choosesItsChannels(typeOf(*step.settings).family))
            break;
    }
    return false;
}

} // namespace

Stack trace(const Graph& graph, const Shape& known)
{
    requireOne(graph.inputs, "input");
    requireOne(graph.outputs, "output");
    const Port& input = graph.inputs.front();
    const bool isStratas = !known.empty() || looksExported(graph);
    std::vector<InputLayout> layouts;
    try {
        layouts = layoutsOf(fixedDims(input), known, isStratas);
    } catch (const InputError& error) {
        throw InputError("input {}: {}", data::inQuotes(input.name), error.what());
    }

    // The reading that gets furthest knows the real obstacle.
    std::optional<Stack> best;
    std::string obstacle;
    std::size_t furthest = 0;
    for (const InputLayout& layout : layouts) {
        Tracer tracer(graph, layout);
        try {
            const int last = outputStep(tracer.steps, tracer.run(), isStratas);
            const bool isPlain = isStratas || !startsWithDetour(tracer.steps, last);
            if (isPlain || !best) {
                fuse(tracer.steps, last);
                best = stackOf(tracer.steps, last);
                best->notes = tracer.notes;
            }
            if (isPlain)
                break;
        } catch (const InputError& error) {
            if (obstacle.empty() || tracer.progress() > furthest)
                obstacle = error.what();
            furthest = std::max(furthest, tracer.progress());
        }
    }
    if (!best)
        throw InputError("{}", obstacle);
    if (std::find(input.dims.begin() + 1, input.dims.end(), openSize) != input.dims.end())
        best->notes.push_back(
            fmt::format("The file leaves its input's size open, so it is set to {}.", formatShape(best->model.input)));
    return std::move(*best);
}

} // namespace strata::onnx
