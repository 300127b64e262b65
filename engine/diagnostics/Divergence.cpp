#include "diagnostics/Divergence.h"

#include "core/Text.h"
#include "diagnostics/ProbeBatches.h"
#include "training/Probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

std::vector<LayerSummary> replay(const Batch* batch, Trainer& trainer, const Experiment& experiment,
                                 const Dataset& dataset)
{
    const Probe probe(trainer.weights(), experiment.model, experiment.training);
    if (batch != nullptr)
        return probe.summarise(*batch, Mode::training(trainer.stepsDone()));
    ProbeBatches probeBatches(dataset, experiment.training, 1, [](const std::string&) {});
    batch = probeBatches.next();
    return batch != nullptr ? probe.summarise(*batch) : std::vector<LayerSummary>();
}

/// How far from 0 the values of the layer's largest channel lie.
double sizeOf(const LayerSummary& layer)
{
    double size = 0;
    for (std::size_t channel = 0; channel < layer.means.size(); ++channel) {
        // The variance of finite values may overflow.
        const double variance = std::isfinite(layer.variances[channel]) ? layer.variances[channel] : 0;
        size = std::max(size, std::hypot(layer.means[channel], std::sqrt(variance)));
    }
    return size;
}

/// There is a summary for each of the plan's nodes.
std::string layerEvidence(const std::vector<LayerSummary>& summaries, const Plan& plan)
{
    if (summaries.empty())
        return {};
    std::size_t first = 0;
    while (first < summaries.size() && (summaries[first].finite || !plan.nodes[first].reachesOutput))
        ++first;
    if (first == summaries.size()) {
        return fmt::format("Every layer's output is finite; that of the last, {}, reaches about {:.2g}. ",
                           summaries.back().path, sizeOf(summaries.back()));
    }
    std::string text = fmt::format("The first layer whose output is not finite is {}", summaries[first].path);
    const int largest = std::ranges::max(
        plan.nodes[first].inputs, {}, [&](int input) { return input == modelInput ? -1 : sizeOf(summaries[input]); });
    if (largest != modelInput)
        text += fmt::format("; before it, that of {} reaches about {:.2g}", summaries[largest].path,
                            sizeOf(summaries[largest]));
    return text + ". ";
}

std::string tensorEvidence(Trainer& trainer)
{
    const std::vector<PlannedTensor>& tensors = trainer.weights().tensors();
    for (int index = 0; index < std::ssize(tensors); ++index) {
        if (!std::ranges::all_of(trainer.valuesOf(index), [](float value) { return std::isfinite(value); }))
            return fmt::format("The first tensor that is not finite is {}.", tensors[index].name);
    }
    return "All weights are still finite.";
}

std::string adviceFor(const Watcher::Breakdown& breakdown, std::int64_t updates)
{
    if (updates == 0)
        return "No update had been made, so the learning rate is not the cause. Check data.scale and the size of the "
               "targets and of the starting weights.";
    const std::string restart = breakdown.checkpoint
                                    ? "Restart from the checkpoint of step " + formatCount(*breakdown.checkpoint)
                                    : "Train again";
    return restart + " at a lower learning rate, such as a tenth. A warm-up or training.clip_norm helps too.";
}

} // namespace

Diagnosis explainDivergence(const Watcher::Breakdown& breakdown, Trainer& trainer, const Experiment& experiment,
                            const Dataset& dataset)
{
    Diagnosis diagnosis{
        .topic = Topic::Divergence,
        .text = fmt::format("{} at step {}: the run has diverged.", breakdown.symptom, formatCount(breakdown.step)),
        .advice = adviceFor(breakdown, trainer.stepsDone())};
    try {
        diagnosis.evidence = layerEvidence(replay(breakdown.batch, trainer, experiment, dataset), trainer.plan());
        diagnosis.evidence += tensorEvidence(trainer);
    } catch (const std::exception& error) {
        diagnosis.evidence = fmt::format("The layers could not be examined: {}", error.what());
    }
    return diagnosis;
}

} // namespace strata
