#include "runs/loop/Validation.h"

#include "data/Loader.h"
#include "runs/loop/Baselines.h"
#include "runs/loop/Segmenter.h"

#include <fmt/core.h>

namespace strata {

SubsetScore scoreSubset(Evaluator& evaluator, const Dataset& dataset, const Subset& subset, int batchSize,
                        const ScoringHooks& hooks, std::int64_t mostBatches)
{
    if (dataset.task().type->takes(LabelKind::Masks)) {
        const std::int64_t count = std::min(subset.size(), std::min(mostBatches, subset.size()) * batchSize);
        const MaskScores scores =
            Segmenter(evaluator, dataset.resolved(), dataset.task().output, batchSize, hooks.poll)
                .score(dataset, std::span(subset.rows).first(count), hooks.warn, {}, hooks.previews);
        return {scores.metrics(), scores.cases(), scores.classes()};
    }
    Loader loader(dataset, subset, batchSize, 0, WideLines::AsPredicted);
    SubsetScore score;
    const auto next = [&] {
        const Batch* batch = mostBatches-- > 0 ? loader.next() : nullptr;
        for (const std::string& warning : loader.takeWarnings())
            hooks.warn(warning);
        score.samples += batch != nullptr ? batch->samples : 0;
        return batch;
    };
    score.metrics = evaluator.score(next, hooks.poll);
    if (score.samples == 0)
        score.metrics.clear();
    return score;
}

Validation::Validation(const Experiment& experiment, const Dataset& dataset, Trainer& trainer, int replicas)
    : m_dataset(dataset), m_batchSize(ceilDivide(experiment.training.batchSize(), replicas))
{
    const Subset& validation = dataset.split(Split::Validation);
    if (validation.empty() && dataset.watched().empty())
        return;
    Evaluator* raw = &m_raw.emplace(trainer.weights(), experiment.model, experiment.training);
    if (!validation.empty())
        m_passes.push_back({"validation", raw, &validation});
    if (Parameters* average = trainer.averagedWeights(); average != nullptr && !validation.empty()) {
        Evaluator* averaged = &m_averaged.emplace(*average, experiment.model, experiment.training);
        m_passes.push_back({"validation_average", averaged, &validation});
    }
    for (const Subset& watched : dataset.watched())
        m_passes.push_back({watched.name, raw, &watched});
}

std::map<std::string, double> Validation::score(ScoringHooks hooks, MaskPreviews* previews)
{
    std::map<std::string, double> values;
    for (const Pass& pass : m_passes) {
        hooks.previews = pass.group == "validation" ? previews : nullptr;
        const SubsetScore score = scoreSubset(*pass.evaluator, m_dataset, *pass.subset, m_batchSize, hooks);
        for (const auto& [measure, value] : score.metrics)
            values[fmt::format("{}/{}", pass.group, measure)] = value;
        if (pass.group == "validation" && m_baseline.metrics.empty() && score.samples > 0)
            m_baseline = baselineOf(*pass.evaluator, m_dataset, *pass.subset, score.outlines);
    }
    return values;
}

} // namespace strata
