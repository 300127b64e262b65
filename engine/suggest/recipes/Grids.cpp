#include "core/Text.h"
#include "graph/Plan.h"
#include "suggest/Candidate.h"

#include <fmt/core.h>

#include <algorithm>

namespace strata {
namespace {

struct ConvnetSize {
    /// The input is shrunk to at most so many cells along its longest axis.
    int side = 0;
    int filters = 0;
    /// The convolutions in each stage but the first, which has one.
    int depth = 1;
};

std::vector<ConvnetSize> convnetSizes(int axes)
{
    if (axes == 1)
        return {{2048, 16, 1}, {8192, 32, 2}};
    if (axes == 2)
        return {{48, 16, 1}, {64, 16, 2}, {96, 32, 2}, {160, 48, 2}};
    return {{32, 8, 1}, {32, 16, 1}, {48, 16, 2}, {64, 32, 2}};
}

Shape shrunkTo(Shape input, int side)
{
    const std::span<int> sizes = std::span(input).first(input.size() - 1);
    const int longest = std::max(std::ranges::max(sizes), side);
    for (int& size : sizes)
        size = std::max(size * side / longest, std::min(size, 8));
    return input;
}

/// Each stage halves the axes that are still long, and doubles the filters.
Model convnet(const Shape& input, const ConvnetSize& size, const DataFacts& facts)
{
    constexpr int shortAxis = 4;
    const bool isSignal = input.size() == 2;
    std::vector<int> sizes(input.begin(), input.end() - 1);
    recipe::Stack stack;
    for (int stage = 0; stage == 0 || std::ranges::max(sizes) > shortAxis; ++stage) {
        const int filters = size.filters << std::min(stage, 3);
        recipe::Stack units;
        for (int unit = 0; unit < (stage == 0 ? 1 : size.depth); ++unit)
            units.addConvolution(filters, isSignal ? 7 : 3);
        stack.add("block", {}, fmt::format("stage{}", stage + 1), {units.layers()});
        std::vector<int> pool;
        for (int& length : sizes) {
            const int longer = isSignal && length > 64 ? 4 : 2;
            pool.push_back(length > shortAxis ? longer : 1);
            length = ceilDivide(length, pool.back());
        }
        stack.add("max_pool", {{"size", recipe::sizesOf(pool)}, {"padding", "same"}});
    }
    // Where something lies tells much, but it takes many samples to learn that for each place.
    constexpr std::int64_t manySamples = 5000;
    stack.add(facts.trained >= manySamples || facts.predictsQuantities() ? "flatten" : "global_avg_pool");
    stack.add("dropout", {{"rate", 0.2}}).add("dense", {{"units", facts.task.output.back()}}, "scores");
    return {input, stack.layers()};
}

} // namespace

Candidates candidatesForGrids(const DataFacts& facts)
{
    Candidates candidates;
    for (const ConvnetSize& size : convnetSizes(facts.axes())) {
        Candidate candidate{facts.experiment};
        Experiment& experiment = candidate.experiment;
        experiment.model = convnet(shrunkTo(facts.task.input, size.side), size, facts);
        const int batchSize = recipe::batchSizeFor(facts, facts.axes() == 3 ? 8 : 16, facts.axes() == 3 ? 16 : 64);
        recipe::setOptimizer(experiment.training, 0.002, 0.05, batchSize);
        candidate.neededEpochs = recipe::epochsFor(candidate, facts, 2500, 8, 100);
        candidate.enoughEpochs = recipe::epochsFor(candidate, facts, 10'000, 40, 300);
        candidate.reasons = {fmt::format("A convolutional network of {} parameters learns from scratch, at {}.",
                                         formatCompact(analyse(experiment.model).totals.parameters()),
                                         formatShape(experiment.model.input))};
        recipe::prepareSamples(candidate, facts);
        candidates.push_back(std::move(candidate));
    }
    return candidates;
}

} // namespace strata
