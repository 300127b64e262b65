#include "sweeps/Folds.h"

#include "core/Error.h"
#include "runs/store/RunFolder.h"
#include "sweeps/Results.h"
#include "sweeps/RunSettings.h"

#include <algorithm>

namespace strata {

std::vector<std::filesystem::path> foldsOfBestVariant(const Sweep& sweep, const std::filesystem::path& parent)
{
    const SweepResults results = resultsOf(sweep);
    if (sweep.folds == 0 || (!results.best && results.variants.size() > 1))
        return {};
    const VariantResult& best = results.variants[results.best.value_or(0)];
    std::vector<std::filesystem::path> runs;
    for (const Trial& trial : std::span(sweep.trials).subspan(best.begin, best.end - best.begin)) {
        if (trial.seed == sweep.trials[best.begin].seed && trial.state == TrialState::Finished)
            runs.push_back(parent / trial.run);
    }
    return std::ssize(runs) == sweep.folds ? runs : std::vector<std::filesystem::path>();
}

std::vector<std::filesystem::path> foldsBeside(const std::filesystem::path& run)
{
    const RunFolder own(run);
    const Experiment experiment = own.experiment();
    if (!experiment.data.folds)
        return {};
    const RunSettings settings(experiment);
    // Where the same folds were run more than once, the nth of one goes with the nth of each other.
    std::vector<std::vector<std::filesystem::path>> byFold(experiment.data.folds->integer("count"));
    std::vector<RunFolder> others = listRuns(own.path().parent_path());
    std::ranges::sort(others, {}, [](const RunFolder& other) {
        return std::tuple(other.record().started, other.path().native().size(), other.path());
    });
    for (const RunFolder& other : others) {
        const RunRecord& record = other.record();
        if (record.state != RunState::Finished || record.name != own.record().name ||
            record.parameters != own.record().parameters)
            continue;
        try {
            if (const RunSettings theirs(other.experiment());
                theirs.kin == settings.kin && theirs.seedAndFold.first == settings.seedAndFold.first)
                byFold.at(theirs.seedAndFold.second).push_back(other.path());
        } catch (const InputError&) {
            continue; // It cannot be scored either.
        }
    }
    const std::vector<std::filesystem::path>& alike = byFold.at(settings.seedAndFold.second);
    const std::size_t turn = std::ranges::find(alike, own.path()) - alike.begin();
    std::vector<std::filesystem::path> runs;
    for (const std::vector<std::filesystem::path>& fold : byFold) {
        if (turn >= fold.size())
            return {};
        runs.push_back(fold[turn]);
    }
    return runs;
}

} // namespace strata
