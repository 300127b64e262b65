#include "network/MemoryEstimate.h"

#include "network/Recording.h"

#include <algorithm>
#include <stdexcept>

namespace strata {
namespace {

/// From this batch size on, what does not grow with the batch no longer counts.
constexpr int largeBatch = 1024;

/// Returns none for a plan that has problems, or whose sequences are too long to be recorded at every keystroke.
std::optional<Recording> dryRun(const Plan& plan, int samples, const Recipe& recipe)
{
    constexpr int mostInstructions = 100'000;
    if (!plan.problems.empty())
        return {};
    std::vector<Variable> tensors;
    tensors.reserve(plan.tensors.size());
    for (const PlannedTensor& tensor : plan.tensors) {
        const View nowhere{.size = tensor.count()};
        tensors.push_back({nowhere, tensor.shape, tensor.kind == TensorKind::Trainable ? nowhere : View()});
    }
    try {
        return record(plan, tensors, recipe, Share::whole(samples), nullptr, mostInstructions);
    } catch (const std::length_error&) {
        return {};
    }
}

/// Without a recording, each layer that has tensors is taken to keep its input.
std::int64_t roughlyKeptBy(const PlannedLayer& node)
{
    return node.tensors.empty() ? 0 : elementCount(node.input);
}

double activationsOf(const Plan& plan, const Training& training)
{
    const int samples = std::min(training.batchSize(), largeBatch);
    if (const std::optional<Recording> step =
            dryRun(plan, samples, Recipe::training({}, 0, training.settings.flag("rewrites"))))
        return static_cast<double>(step->program.arenaSize()) / samples * training.batchSize();
    std::int64_t values = plan.largestOutput;
    for (const PlannedLayer& node : plan.nodes)
        values += roughlyKeptBy(node);
    return static_cast<double>(values) * training.batchSize();
}

} // namespace

std::int64_t trainingMemory(const Training& training, const Plan& plan)
{
    const Totals& totals = plan.totals;
    const double weights = static_cast<double>(totals.parameters()) * (training.settings.has("weight_average") ? 2 : 1);
    const double state = static_cast<double>(totals.trainable) * (1 + training.optimizerSlots());
    return static_cast<std::int64_t>(
        std::min((weights + state + activationsOf(plan, training)) * sizeof(float), 0x1p62));
}

std::vector<std::int64_t> keptActivations(const Plan& plan)
{
    std::vector<std::int64_t> kept(plan.nodes.size());
    // What a sample keeps must not depend on the batch, as the choice to remake values does.
    Recipe lavish = Recipe::training({}, 0);
    lavish.thriftyAbove = INT64_MAX;
    const std::optional<Recording> step = dryRun(plan, largeBatch, lavish);
    if (!step) {
        std::ranges::transform(plan.nodes, kept.begin(), roughlyKeptBy);
        return kept;
    }
    for (const auto& [node, values] : step->program.keptAcross(step->forwardEnd)) {
        if (node != Program::unlabelled)
            kept[node] = values / largeBatch;
    }
    return kept;
}

} // namespace strata
