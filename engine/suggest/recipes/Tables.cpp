#include "suggest/Candidate.h"

#include <fmt/core.h>

namespace strata {

Candidates candidatesForTables(const DataFacts& facts)
{
    using recipe::Stack;
    const bool isSeries = facts.survey.format == "series";
    Candidates candidates;
    for (const int width : {64, 128, 256}) {
        if (width > 64 && facts.trained < 40 * width)
            break;
        Stack deep;
        deep.add("dense", {{"units", width}}).add("silu").add("dense", {{"units", width}}).add("silu");
        Stack stack;
        if (isSeries)
            stack.add("flatten");
        stack.add("branches", {{"merge", "concat"}}, "wide_and_deep", {{}, deep.layers()});
        stack.add("dense", {{"units", facts.task.output.back()}, {"init", "zeros"}}, "scores");

        Candidate candidate{facts.experiment};
        candidate.experiment.model = {facts.task.input, stack.layers()};
        recipe::setOptimizer(candidate.experiment.training, isSeries ? 0.002 : 0.004, 0.1,
                             recipe::batchSizeFor(facts, 32, 256));
        candidate.neededEpochs = recipe::epochsFor(candidate, facts, 2000, 5, 100);
        candidate.enoughEpochs = recipe::epochsFor(candidate, facts, 6000, 30, 200);
        candidate.reasons = {
            fmt::format("Two layers of {} units learn how the {} act together. The last layer also sees them directly, "
                        "so that it can follow a straight line beyond the values that it was trained on.",
                        width, isSeries ? "past values" : "columns"),
            isSeries ? "" : "Numbers are standardized, each category gets an input, and gaps are filled and flagged."};
        candidates.push_back(std::move(candidate));
    }
    return candidates;
}

} // namespace strata
