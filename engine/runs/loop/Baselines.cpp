#include "runs/loop/Baselines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr std::size_t labelsAtOnce = 256;

std::string alwaysAnswering(const Dataset& dataset, int label)
{
    return fmt::format(R"(always answering "{}")", Vocabulary{.classes = dataset.resolved().classes}.className(label));
}

Baseline baselineOfMasks(const Dataset& dataset, const std::vector<OutlineScore>& outlines)
{
    double pixels = 0;
    double classes = 0;
    for (const OutlineScore& outline : outlines) {
        pixels += static_cast<double>(outline.pooled.actual);
        classes += outline.pooled.actual > 0 ? 1 : 0;
    }
    if (pixels == 0)
        return {};
    const auto commonest = std::ranges::max_element(outlines, {}, [](const auto& one) { return one.pooled.actual; });
    const double share = static_cast<double>(commonest->pooled.actual) / pixels;
    return {alwaysAnswering(dataset, commonest->label),
            {{"accuracy", share}, {"dice", 2 * share / (1 + share) / classes}, {"iou", share / classes}}};
}

/// For each output, how often it is the class, or the mean of its scaled targets.
std::vector<double> meanLabels(const Dataset& dataset, const Subset& subset)
{
    std::vector<double> means(elementCount(dataset.task().output));
    const double weight = 1 / static_cast<double>(subset.size());
    for (std::size_t first = 0; first < subset.rows.size(); first += labelsAtOnce) {
        const Batch batch =
            dataset.labelsOf(std::span(subset.rows).subspan(first, std::min(labelsAtOnce, subset.rows.size() - first)));
        for (const int label : batch.classes)
            means[label] += weight;
        for (std::size_t at = 0; at < batch.targets.size(); ++at)
            means[at % means.size()] += weight * batch.coding.scaled(batch.targets[at], at);
    }
    return means;
}

/// Gives what a loss with this activation turns into `mean`.
float logitFor(double mean, const std::string& activation)
{
    constexpr double least = 1e-9;
    if (activation.empty())
        return static_cast<float>(mean);
    const double against = activation == "sigmoid" ? std::max(1 - mean, least) : 1;
    return static_cast<float>(std::log(std::max(mean, least) / against));
}

} // namespace

Baseline baselineOf(Evaluator& evaluator, const Dataset& dataset, const Subset& subset,
                    const std::vector<OutlineScore>& outlines)
{
    const TaskTraits& traits = dataset.task().type->traits;
    if (traits.labels == LabelKind::Masks)
        return baselineOfMasks(dataset, outlines);
    if (traits.labels == LabelKind::Texts)
        return {"reading nothing", {{"cer", 1}, {"accuracy", 0}}};

    const std::vector<double> means = meanLabels(dataset, subset);
    const bool isSeries = traits.predictsQuantities && dataset.windowOf(subset.rows.front());
    std::span<const std::uint32_t> left = subset.rows;
    Batch batch;
    const auto next = [&](std::vector<float>& logits) -> const Batch* {
        const std::span<const std::uint32_t> rows = left.first(std::min(labelsAtOnce, left.size()));
        left = left.subspan(rows.size());
        batch = dataset.labelsOf(rows);
        logits.clear();
        for (const std::uint32_t row : rows) {
            const std::vector<float> last = isSeries ? dataset.windowOf(row)->lastValues : std::vector<float>();
            for (std::size_t at = 0; at < means.size(); ++at) {
                logits.push_back(isSeries ? batch.coding.scaled(last[at % last.size()], at)
                                          : logitFor(means[at], traits.activation));
            }
        }
        return rows.empty() ? nullptr : &batch;
    };

    Baseline baseline{"giving each label its commoner answer", evaluator.scoreAnswers(next, dataset.task().output)};
    if (traits.predictsQuantities)
        baseline.rule = isSeries ? "repeating the last value" : "always answering the mean";
    else if (traits.labels == LabelKind::Classes || means.size() == 1)
        baseline.rule = alwaysAnswering(dataset, nearestClass(std::vector<float>(means.begin(), means.end())));
    if (const auto explained = baseline.metrics.find("r2"); explained != baseline.metrics.end() && !isSeries)
        explained->second = 0; // It is so by definition, but for rounding.
    return baseline;
}

} // namespace strata
