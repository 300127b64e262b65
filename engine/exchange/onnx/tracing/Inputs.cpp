#include "exchange/onnx/tracing/Inputs.h"

#include "core/Text.h"
#include "data/formats/Unicode.h"
#include "exchange/onnx/tracing/Tracer.h"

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
    throw InputError("graph: It has {}{}{}, and a stack has one.", counted(std::ssize(ports), what),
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

std::vector<InputLayout> layoutsOf(const Dims& dims, const Shape& known)
{
    std::vector<InputLayout> layouts;
    const std::int64_t batch = dims.front();
    const Shape sample(dims.begin() + 1, dims.end());
    const auto offer = [&](const Shape& shape, View (*layout)(std::int64_t, const Shape&)) {
        if (shape.empty() || shape.size() > 4 || elementCount(shape) != elementCount(sample))
            return;
        if (const std::optional<View> view = reshaped(layout(batch, shape), dims))
            layouts.push_back({shape, batch, *view});
    };
    Shape rotated = sample;
    std::ranges::rotate(rotated, rotated.begin() + 1);
    Shape extended = sample;
    extended.push_back(1);

    offer(known, channelsFirst);
    if (sample.size() == 2 || (sample.back() <= mostColours && sample.front() > mostColours))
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
    if (sample.size() == 2) // PyTorch's LSTM has the steps before the batch.
        layouts.push_back({{static_cast<int>(dims[0]), sample[1]},
                           dims[1],
                           {plainAxis(dims[0], dims[2]), plainAxis(dims[1], dims[0] * dims[2]), plainAxis(dims[2])}});
    return layouts;
}

} // namespace

Stack trace(const Graph& graph, const Shape& known)
{
    requireOne(graph.inputs, "input");
    requireOne(graph.outputs, "output");
    const Port& input = graph.inputs.front();
    std::vector<InputLayout> layouts;
    try {
        layouts = layoutsOf(fixedDims(input), known);
    } catch (const InputError& error) {
        throw InputError("input {}: {}", data::inQuotes(input.name), error.what());
    }

    // The reading that gets furthest knows the real obstacle.
    std::string obstacle;
    std::size_t furthest = 0;
    for (const InputLayout& layout : layouts) {
        Tracer tracer(graph, layout);
        try {
            Stack stack = tracer.run();
            if (std::find(input.dims.begin() + 1, input.dims.end(), openSize) != input.dims.end())
                stack.notes.push_back(fmt::format("The file leaves its input's size open, so it is set to {}.",
                                                  formatShape(layout.shape)));
            return stack;
        } catch (const InputError& error) {
            if (obstacle.empty() || tracer.progress() > furthest)
                obstacle = error.what();
            furthest = std::max(furthest, tracer.progress());
        }
    }
    throw InputError("{}", obstacle);
}

} // namespace strata::onnx
