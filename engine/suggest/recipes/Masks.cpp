#include "core/Error.h"
#include "graph/FineTuning.h"
#include "suggest/Candidate.h"

#include <fmt/ranges.h>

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

/// Scans as they are resampled.
struct Sampling {
    Shape shape;
    /// Empty where it is not known.
    std::vector<double> spacing;
};

/// Coarse enough that a patch sees a third of the longest axis, since it must tell where in the body it lies.
Sampling samplingFor(const DataFacts& facts, int side)
{
    Sampling sampling{facts.survey.shape, facts.spacing};
    double longest = 0;
    for (std::size_t axis = 0; axis < facts.spacing.size(); ++axis)
        longest = std::max(longest, facts.spacing[axis] * sampling.shape[axis]);
    const double finest =
        facts.experiment.data.settings.has("spacing") ? 0 : std::round(longest / (3 * side) * 10) / 10;
    for (std::size_t axis = 0; axis < facts.spacing.size(); ++axis) {
        sampling.spacing[axis] = std::max(facts.spacing[axis], finest);
        sampling.shape[axis] =
            std::max(static_cast<int>(sampling.shape[axis] * facts.spacing[axis] / sampling.spacing[axis]), 1);
    }
    return sampling;
}

/// About as long in millimetres along each axis.
Shape patchOf(const Sampling& sampling, int side)
{
    Shape patch = sampling.shape;
    for (std::size_t axis = 0; axis + 1 < patch.size(); ++axis) {
        const double share = sampling.spacing.empty() ? 1 : std::ranges::min(sampling.spacing) / sampling.spacing[axis];
        const int most = std::max(static_cast<int>(std::lround(side * share / shortestHalved)), 1) * shortestHalved;
        int& size = patch[axis];
        size = size < shortestHalved ? size : std::min(most, size / shortestHalved * shortestHalved);
    }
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

/// The encoder's layers up to its pooling, and then a decoder that climbs back through each of their sizes.
Model withDecoder(Model encoder, int classes)
{
    const Plan plan = analyse(encoder);
    std::vector<const PlannedLayer*> stages;
    for (const int index : plan.outermost) {
        const PlannedLayer& layer = plan.nodes[index];
        if (layer.output.size() != 3)
            break;
        if (!stages.empty() && stages.back()->output.front() == layer.output.front())
            stages.pop_back();
        stages.push_back(&layer);
    }
    if (stages.size() < 4)
        throw InputError("Masks need a convolutional model, such as a ResNet, whose stages a decoder can read.");
    encoder.layers.erase(encoder.layers.begin() + stages.back()->address.front() + 1, encoder.layers.end());
    std::ranges::reverse(stages);

    recipe::Stack decoder;
    decoder.addConvolution(128, 1);
    const auto climb = [&](const std::string& path, int filters) {
        decoder.add("upsample", {{"mode", "linear"}, {"like", path}});
        decoder.add("merge", {{"mode", "concat"}, {"with", std::vector{path}}}).addConvolution(filters);
    };
    for (const int level : {1, 2, 3})
        climb(stages[level]->path, 160 - 32 * level);
    decoder.addConvolution(std::max(classes, 16), 1);
    climb("input", std::max(classes, 16));
    decoder.add("conv", {{"filters", classes}, {"kernel", 1}}, "scores");
    encoder.layers.push_back(recipe::Stack().add("block", {}, "decoder", {decoder.layers()}).layers().front());
    return withFineTuning(encoder, FineTuning::All);
}

} // namespace

Candidates candidatesForMasks(const DataFacts& facts, const PretrainedModel& pretrained)
{
    constexpr int grain = 32;
    const Shape& shape = facts.survey.shape;
    Candidates candidates;
    for (const double side : {128, 192, 256, 384, 512}) {
        const double scale = std::min(side / std::sqrt(1.0 * shape[0] * shape[1]), 1.0);
        const auto sizeOf = [&](int size) {
            return grain * std::max(static_cast<int>(std::lround(scale * size / grain)), 2);
        };
        const Shape input{sizeOf(shape[0]), sizeOf(shape[1]), 3};
        if (!candidates.empty() && candidates.back().experiment.model.input == input)
            break;
        Candidate candidate{facts.experiment};
        Experiment& experiment = candidate.experiment;
        experiment.model = withDecoder({input, pretrained.experiment.model.layers}, facts.task.output.back());
        experiment.data.settings.set("fit", "stretch");
        recipe::setOptimizer(experiment.training, 0.004, 0.01, recipe::batchSizeFor(facts, 4, 4));
        candidate.neededEpochs = recipe::epochsFor(candidate, facts, 700, 1, 100);
        candidate.enoughEpochs = recipe::epochsFor(candidate, facts, 10'000, 20, 300);
        candidate.reasons = {fmt::format("{} has learnt from millions of pictures, and sees these at {}. A new decoder "
                                         "turns its stages into masks, and it learns on at lower rates.",
                                         pretrained.experiment.name, formatShape(input))};
        recipe::prepareSamples(candidate, facts);
        if (facts.holdsBytes)
            experiment.data.scale = pretrained.experiment.data.scale;
        candidates.push_back(std::move(candidate));
    }
    return candidates;
}

Candidates candidatesForMasks(const DataFacts& facts)
{
    const bool isVolume = facts.axes() == 3;
    Candidates candidates;
    for (const UNetSize& size : isVolume ? std::vector<UNetSize>{{32, 8}, {32, 16}, {64, 16}, {96, 32}}
                                         : std::vector<UNetSize>{{96, 8}, {128, 16}, {192, 16}, {256, 32}}) {
        Candidate candidate{facts.experiment};
        Experiment& experiment = candidate.experiment;
        const Sampling sampling = samplingFor(facts, size.side);
        const Shape patch = patchOf(sampling, size.side);
        experiment.model = uNet(patch, size.filters, facts.task.output.back());
        const int batchSize = isVolume ? 2 : 4;
        recipe::setOptimizer(experiment.training, 0.003, 0.01, batchSize);
        candidate.windows = windowsOver(sampling.shape, patch);

        // An epoch is to take several times as long as its validation, and to have a few dozen steps.
        const double draws = std::max(32.0 * batchSize, 4 * candidate.windows * static_cast<double>(facts.validated));
        const double patches = std::clamp(std::round(draws / static_cast<double>(facts.trained)), 1.0, 10'000.0);
        experiment.data.settings.set("fit", "patches");
        experiment.data.settings.set("patches", patches > 1 ? Value(static_cast<std::int64_t>(patches)) : Value());
        candidate.neededEpochs = recipe::epochsFor(candidate, facts, 1000 / patches, 1, 1000);
        candidate.enoughEpochs = recipe::epochsFor(candidate, facts, 50'000 / patches, 10, 2000);
        if (!sampling.spacing.empty())
            experiment.data.settings.set("spacing", sampling.spacing);
        candidate.reasons = {fmt::format(
            "A U-Net that starts at {} filters learns from patches of {}, at {}, and predicts by overlapping windows.",
            size.filters, formatShape(patch),
            sampling.spacing.empty() ? "the samples' own resolution"
                                     : fmt::format("{:.3g} mm", fmt::join(sampling.spacing, "×")))};
        recipe::prepareSamples(candidate, facts);
        candidates.push_back(std::move(candidate));
    }
    return candidates;
}

} // namespace strata
