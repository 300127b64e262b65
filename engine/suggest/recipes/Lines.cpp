#include "suggest/Candidate.h"

#include <fmt/core.h>

namespace strata {
namespace {

/// Four pixels of a line become one step. A sequence of features has no height to pool.
Layers lineReader(const Task& task, int width)
{
    recipe::Stack stack;
    const std::array filters{width, 2 * width, 4 * width, 4 * width};
    for (std::size_t at = 0; at < (task.input.size() == 3 ? filters.size() : 2); ++at) {
        stack.addConvolution(filters[task.input.size() == 3 ? at : at + 2]);
        stack.add("max_pool", {{"size", at < 2 ? Value(2) : Value(std::vector{2, 1})}});
    }
    if (task.input.size() == 3)
        stack.add("columns");
    stack.add("lstm", {{"units", 8 * width}, {"bidirectional", true}}).add("dropout", {{"rate", 0.2}});
    return stack.add("dense", {{"units", task.output.back()}}, "scores").layers();
}

} // namespace

Candidates candidatesForLines(const DataFacts& facts)
{
    Candidates candidates;
    for (const int width : {8, 16, 24}) {
        Candidate candidate{facts.experiment};
        Experiment& experiment = candidate.experiment;
        experiment.model = {facts.task.input, lineReader(facts.task, width)};
        recipe::setOptimizer(experiment.training, 0.003, 0.02, recipe::batchSizeFor(facts, 8, 16));
        experiment.training.settings.set("clip_norm", 50.0);
        // A model reads only blanks for its first few hundred steps.
        candidate.neededEpochs = recipe::epochsFor(candidate, facts, width <= 16 ? 1200 : 6000, 1, 1000);
        candidate.enoughEpochs = recipe::epochsFor(candidate, facts, 12'000, 10, 1000);
        candidate.reasons = {
            fmt::format("Convolutions and an LSTM of {} units read each line as a whole, under CTC, so "
                        "no character needs marking.",
                        8 * width)};
        if (facts.axes() == 2) {
            experiment.data.augment = {recipe::augmentation("shift").set("pixels", 1),
                                       recipe::augmentation("contrast")};
            candidate.reasons.push_back(
                fmt::format("Lines are scaled to a height of {} and padded to a width of {}. In "
                            "training they are shifted and changed in contrast.",
                            facts.task.input[0], facts.task.input[1]));
        } else {
            experiment.data.scale = Settings(*findSchema(scaleCatalogue(), "standardize"));
        }
        candidates.push_back(std::move(candidate));
    }
    return candidates;
}

} // namespace strata
