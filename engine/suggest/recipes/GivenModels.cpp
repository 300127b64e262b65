#include "core/Error.h"
#include "graph/Edits.h"
#include "graph/FineTuning.h"
#include "suggest/Candidate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

/// The two recipes that start from a given model.
namespace strata {
namespace {

bool hasAttention(const Model& model)
{
    const Plan plan = analyse(model);
    return std::ranges::any_of(plan.nodes,
                               [](const PlannedLayer& node) { return node.settings.type() == "attention"; });
}

/// `candidate` has its model and its data.
Candidate fineTuned(Candidate candidate, FineTuning depth, const DataFacts& facts)
{
    Experiment& experiment = candidate.experiment;
    experiment.model = withFineTuning(experiment.model, depth);
    const bool isHead = depth == FineTuning::Head;
    // A transformer's features are larger than a convolutional network's.
    const double rate = hasAttention(experiment.model) || !isHead ? 0.001 : 0.004;
    recipe::setOptimizer(experiment.training, rate, 0.05, recipe::batchSizeFor(facts, 16, isHead ? 64 : 32));
    candidate.enoughEpochs =
        isHead ? recipe::epochsFor(candidate, facts, 300, 10, 30) : recipe::epochsFor(candidate, facts, 1500, 8, 16);
    candidate.neededEpochs = isHead ? candidate.enoughEpochs / 2 : recipe::epochsFor(candidate, facts, 300, 4, 12);
    if (!experiment.data.augment.empty() && depth != FineTuning::All) {
        candidate.neededViews = isHead ? 1 : 3;
        candidate.enoughViews = 8;
    }
    constexpr std::array accounts{"Only a new head learns, so the rest runs once for each view of a sample.",
                                  "A new head learns, and the last stages with it, at lower rates.",
                                  "All layers learn, the early ones at lower rates."};
    candidate.reasons.front() += fmt::format(" {}", accounts.at(static_cast<std::size_t>(depth)));
    return candidate;
}

/// With the picture's proportions, within reason, and in whole patches or strides.
Shape pictureInput(const Model& model, const Shape& sample, bool sizesVary, double share)
{
    constexpr int strideOfConvnets = 32;
    const int grain = hasAttention(model) ? analyse(model).nodes.front().window.front().stride : strideOfConvnets;
    const double widening = sizesVary ? 1 : std::sqrt(std::clamp(1.0 * sample[1] / sample[0], 0.25, 4.0));
    const auto side = [&](double size) {
        return grain * std::max(static_cast<int>(std::lround(share * size / grain)), 1);
    };
    return {side(model.input[0] / widening), side(model.input[1] * widening), model.input[2]};
}

Model withEndsFor(const Model& model, const Shape& input, const Task& task)
{
    if (!task.type->takes(LabelKind::Masks))
        return fitModel(model, input, task.output.back(), task.type->traits.hasHeadPerStep);
    Model fitted = model;
    fitted.input = input;
    if (!fitted.layers.empty() && fitted.layers.back().type() == "conv")
        fitted.layers.back().settings.set("filters", task.output.back());
    return fitted;
}

/// Its own size and the data's, the smaller first. Starting weights suit the size that they were trained on.
std::vector<Shape> inputsFor(const Experiment& own, const DataFacts& facts)
{
    const Shape& surveyed = facts.task.input;
    Shape kept = own.model.input;
    if (kept.size() != surveyed.size() || facts.axes() < 2)
        return {surveyed};
    if (own.training.settings.has("init"))
        return {kept};
    kept.back() = surveyed.back();
    if (facts.survey.labels == LabelKind::Masks)
        return {kept};
    if (facts.survey.labels == LabelKind::Texts)
        return {{kept[0], surveyed[1] * kept[0] / surveyed[0], kept[2]}};
    return elementCount(kept) < elementCount(surveyed) ? std::vector<Shape>{kept, surveyed}
                                                       : std::vector<Shape>{surveyed};
}

/// The recipe for such data lends its settings.
Candidate aroundOwnModel(Candidate usual, const Experiment& own, const Model& model, const DataFacts& facts)
{
    Experiment& experiment = usual.experiment;
    const Training suggested = experiment.training;
    experiment.name = own.name;
    experiment.description = own.description;
    experiment.model = model;
    experiment.training.settings = own.training.settings;
    for (const char* key : {"loss", "batch_size", "clip_norm", "steps", "class_weights"})
        experiment.training.settings.set(key, suggested.settings.value(key));
    if (!facts.task.type->reads("label_smoothing"))
        experiment.training.settings.set("label_smoothing", {});
    experiment.training.learningRate.set("initial", 0.001); // It is safe without batch norm too.

    usual.reasons = {fmt::format("Your model keeps its layers, with an input of {} and an output of {}.",
                                 formatShape(model.input), formatShape(analyse(model).output))};
    usual.augmenting.clear();
    if (!own.data.augment.empty())
        experiment.data.augment = own.data.augment;
    else if (facts.axes() > 1 && facts.survey.labels != LabelKind::Texts)
        recipe::prepareSamples(usual, facts);
    if (own.data.scale != Data().scale || own.training.settings.has("init"))
        experiment.data.scale = own.data.scale;
    return usual;
}

} // namespace

Candidates candidatesOnPretrained(const DataFacts& facts, const PretrainedModel& pretrained)
{
    const auto at = [&](double share) {
        const Model& model = pretrained.experiment.model;
        Candidate candidate{facts.experiment};
        Experiment& experiment = candidate.experiment;
        experiment.model = {pictureInput(model, facts.survey.shape, facts.survey.sizesVary, share), model.layers};
        recipe::Stack head;
        head.add("dense", {{"units", facts.task.output.back()}, {"init", "zeros"}}, "scores");
        experiment.model.layers.push_back(head.layers().front());
        candidate.reasons = {fmt::format("{} has learnt from millions of pictures, and sees these at {}.",
                                         pretrained.experiment.name, formatShape(experiment.model.input))};
        recipe::prepareSamples(candidate, facts);
        if (facts.survey.sizesVary && pretrained.experiment.data.settings.text("fit") == "crop") {
            experiment.data.settings.set("fit", "crop");
            candidate.reasons.emplace_back(
                "It does badly on stretched pictures, so it sees the square at their centre.");
        }
        if (facts.holdsBytes)
            experiment.data.scale = pretrained.experiment.data.scale;
        return candidate;
    };
    // Enlarging small pictures to the full size adds little, so their time goes into the last stages instead.
    const bool areSmall = std::max(facts.survey.shape[0], facts.survey.shape[1]) <= 64;
    Candidates candidates{fineTuned(at(0.5), FineTuning::Head, facts), fineTuned(at(0.7), FineTuning::Head, facts)};
    if (!areSmall)
        candidates.push_back(fineTuned(at(1), FineTuning::Head, facts));
    candidates.push_back(fineTuned(at(areSmall ? 0.7 : 1), FineTuning::LastStages, facts));
    candidates.push_back(fineTuned(at(1), FineTuning::All, facts));
    return candidates;
}

Candidates candidatesForOwnModel(const DataFacts& facts, const Experiment& own)
{
    const Candidate usual = candidatesFor(facts).front();
    Candidates candidates;
    std::string fault;
    for (const Shape& input : inputsFor(own, facts)) {
        const Candidate candidate = aroundOwnModel(usual, own, withEndsFor(own.model, input, facts.task), facts);
        const Model& model = candidate.experiment.model;
        try {
            Training training = candidate.experiment.training;
            training.settings.set("epochs", 1);
            requireSound(training, analyse(model));
        } catch (const InputError& error) {
            fault = fmt::format("The model cannot be fitted to this data, which has an input of {}. {}",
                                formatShape(input), error.what());
            continue;
        }
        const bool isChosen = analyse(model).totals.frozen > 0 && !fineTuningOf(model);
        if (!own.training.settings.has("init") || isChosen || facts.survey.labels == LabelKind::Masks ||
            facts.survey.labels == LabelKind::Texts) {
            candidates.push_back(candidate);
            continue;
        }
        for (const FineTuning depth : {FineTuning::Head, FineTuning::LastStages, FineTuning::All})
            candidates.push_back(fineTuned(candidate, depth, facts));
    }
    if (candidates.empty())
        throw InputError("{}", fault);
    return candidates;
}

} // namespace strata
