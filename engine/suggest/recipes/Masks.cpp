#include "suggest/Candidate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

struct UNetSize {
    /// The longest axis of a patch.
    int side = 0;
    int filters = 0;
};

/// An axis is halved only while it has so many cells.
constexpr int shortestHalved = 16;

Shape patchOf(const Shape& sample, int side)
{
    Shape patch = sample;
    for (int& size : std::span(patch).first(patch.size() - 1))
        size = size < shortestHalved ? size : std::min(side, size / shortestHalved * shortestHalved);
    return patch;
}

Model uNet(const Shape& patch, int filters, int classes)
{
    constexpr int mostLevels = 4;
    const auto twice = [](int count) {
        return std::vector<Layers>{recipe::Stack().addConvolution(count).addConvolution(count).layers()};
    };
    std::vector<int> sizes(patch.begin(), patch.end() - 1);
    std::vector<Value> pools;
    recipe::Stack stack;
    while (std::ssize(pools) < mostLevels && std::ranges::max(sizes) >= shortestHalved) {
        std::vector<int> pool;
        for (int& size : sizes) {
            pool.push_back(size >= shortestHalved && size % 2 == 0 ? 2 : 1);
            size /= pool.back();
        }
        stack.add("block", {}, fmt::format("down{}", pools.size() + 1), twice(filters << pools.size()));
        pools.push_back(recipe::sizesOf(pool));
        stack.add("max_pool", {{"size", pools.back()}});
    }
    stack.add("block", {}, "bottom", twice(filters << pools.size()));
    for (std::size_t level = pools.size(); level > 0; --level) {
        const Value& pool = pools[level - 1];
        stack.add("conv_transpose", {{"filters", filters << (level - 1)}, {"kernel", pool}, {"stride", pool}});
        stack.add("merge", {{"mode", "concat"}, {"with", std::vector{fmt::format("down{}", level)}}});
        stack.add("block", {}, fmt::format("up{}", level), twice(filters << (level - 1)));
    }
    return {patch, stack.add("conv", {{"filters", classes}, {"kernel", 1}}, "scores").layers()};
}

/// They overlap by half.
double windowsOver(const Shape& sample, const Shape& patch)
{
    double windows = 1;
    for (std::size_t axis = 0; axis + 1 < patch.size(); ++axis)
        windows *= 1 + std::ceil(std::max(2.0 * (sample[axis] - patch[axis]) / patch[axis], 0.0));
    return windows;
}

} // namespace

Candidates candidatesForMasks(const DataFacts& facts)
{
    const bool isVolume = facts.axes() == 3;
    Candidates candidates;
    for (const UNetSize& size : isVolume ? std::vector<UNetSize>{{32, 8}, {32, 16}, {64, 16}, {96, 32}}
                                         : std::vector<UNetSize>{{96, 8}, {128, 16}, {192, 16}, {256, 32}}) {
        Candidate candidate{facts.experiment};
        Experiment& experiment = candidate.experiment;
        const Shape patch = patchOf(facts.survey.shape, size.side);
        experiment.model = uNet(patch, size.filters, facts.task.output.back());
        const int batchSize = isVolume ? 2 : 4;
        recipe::setOptimizer(experiment.training, 0.003, 0.01, batchSize);
        candidate.windows = windowsOver(facts.survey.shape, patch);

        // An epoch is to take several times as long as its validation, and to have a few dozen steps.
        const double draws = std::max(32.0 * batchSize, 4 * candidate.windows * static_cast<double>(facts.validated));
        const double patches = std::clamp(std::round(draws / static_cast<double>(facts.trained)), 1.0, 10'000.0);
        experiment.data.settings.set("fit", "patches");
        experiment.data.settings.set("patches", patches > 1 ? Value(static_cast<std::int64_t>(patches)) : Value());
        candidate.neededEpochs = recipe::epochsFor(candidate, facts, 1000 / patches, 1, 1000);
        candidate.enoughEpochs = recipe::epochsFor(candidate, facts, 50'000 / patches, 10, 2000);
        candidate.reasons = {fmt::format("A U-Net that starts at {} filters learns from patches of {}, at the samples' "
                                         "own resolution, and predicts by overlapping windows.",
                                         size.filters, formatShape(patch))};
        recipe::prepareSamples(candidate, facts);
        candidates.push_back(std::move(candidate));
    }
    return candidates;
}

} // namespace strata
