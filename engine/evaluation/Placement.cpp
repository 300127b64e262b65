#include "evaluation/Placement.h"

#include <algorithm>

namespace strata {
namespace {

Placement wholeOf(const Shape& output)
{
    return {.grid = {output.begin(), output.end() - 1}};
}

/// Whether every axis is the input's, scaled by about the same factor.
bool resemblesInput(const Shape& grid, const Shape& input)
{
    constexpr double mostDistortion = 1.5;
    std::vector<double> factors(grid.size());
    std::ranges::transform(grid, input, factors.begin(), [](double size, double whole) { return size / whole; });
    return std::ranges::max(factors) <= mostDistortion * std::ranges::min(factors);
}

/// Nothing says what the axes of a reshape or a transposition mean, so their sizes have to.
std::optional<Placement> afterRearranging(const PlannedLayer& layer, const std::optional<Placement>& source,
                                          const Shape& input)
{
    const Shape& output = layer.output;
    const bool isSequence = output.size() == 2;
    if (source && layer.settings.type() == "transpose")
        return {};
    if (source && isSequence && output.back() == layer.input.back())
        return source;
    if (output.size() == input.size())
        return resemblesInput(wholeOf(output).grid, input) ? std::optional(wholeOf(output)) : std::nullopt;
    if (!isSequence || layer.input.size() < input.size())
        return {};
    // These are patches, each laid out as one step.
    const Shape grid(layer.input.begin(), layer.input.begin() + std::ssize(input) - 1);
    if (elementCount(grid) != output.front() || !resemblesInput(grid, input))
        return {};
    return Placement{grid};
}

/// The source had `steps`, and so many steps of the layer's other inputs come `before` it.
std::optional<Placement> alongSequence(const PlannedLayer& layer, Placement source, int steps, int before)
{
    if (layer.output.front() == steps)
        return source;
    if (layer.inputs.size() > 1) {
        source.first += before;
        return source;
    }
    const std::int64_t cells = elementCount(source.grid);
    if (layer.settings.type() == "slice" && layer.settings.integer("step") == 1) {
        const auto start = static_cast<int>(layer.settings.integer("start"));
        source.first -= start < 0 ? start + steps : start;
        if (source.first >= 0 && source.first + cells <= layer.output.front())
            return source;
    }
    if (cells != steps || source.grid.back() != steps)
        return {};
    source.first = 0;
    source.grid.back() = layer.output.front();
    return source;
}

std::optional<Placement> carriedOn(const PlannedLayer& layer, Placement source, const Shape& from, int before)
{
    const std::string& type = layer.settings.type();
    if (type == "columns")
        return Placement{.grid = {1, layer.output.front()}, .isColumns = true};
    if (type == "tokens") {
        source.first += layer.output.front() - static_cast<int>(elementCount(from) / from.back());
        return source;
    }
    if (type == "constant" || layer.output.size() != from.size())
        return {};
    return from.size() == 2 ? alongSequence(layer, std::move(source), from.front(), before) : wholeOf(layer.output);
}

} // namespace

std::vector<std::optional<Placement>> placementsOf(const Plan& plan)
{
    std::vector<std::optional<Placement>> placements(plan.nodes.size());
    if (plan.input.size() < 2)
        return placements;
    const auto placementOf = [&](int read) { return read == modelInput ? wholeOf(plan.input) : placements[read]; };
    for (std::size_t node = 0; node < plan.nodes.size(); ++node) {
        const PlannedLayer& layer = plan.nodes[node];
        const std::string& type = layer.settings.type();
        if (type == "grid" && layer.output.size() == plan.input.size()) {
            placements[node] = wholeOf(layer.output);
        } else if (type == "reshape" || type == "transpose") {
            placements[node] = afterRearranging(layer, placementOf(layer.inputs.front()), plan.input);
        } else {
            int before = 0;
            for (const int input : layer.inputs) {
                if (const std::optional<Placement> source = placementOf(input); source && !placements[node])
                    placements[node] = carriedOn(layer, *source, plan.outputOf(input), before);
                before += plan.outputOf(input).front();
            }
        }
    }
    return placements;
}

Tensor onGrid(const Tensor& output, const Placement& placement)
{
    Shape shape = placement.grid;
    shape.push_back(output.shape.back());
    const auto first = output.values.begin() + std::int64_t{placement.first} * shape.back();
    return {shape, {first, first + elementCount(shape)}};
}

bool takesOneStep(const PlannedLayer& layer)
{
    const std::string& type = layer.settings.type();
    return layer.input.size() == 2 && (type == "take" || (type == "slice" && layer.output.front() == 1));
}

} // namespace strata
