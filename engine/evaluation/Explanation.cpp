#include "evaluation/Explanation.h"

#include "core/Error.h"
#include "data/transforms/Grid.h"
#include "evaluation/Inference.h"
#include "evaluation/Placement.h"
#include "layers/Attention.h"
#include "layers/Catalogue.h"
#include "network/Network.h"
#include "tasks/Decoding.h"
#include "training/Probe.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata {
namespace {

Tensor withoutBatchAxis(Tensor tensor)
{
    tensor.shape.erase(tensor.shape.begin());
    return tensor;
}

std::optional<int> usualSubject(const TaskType& task, const ScoredSample& scoredSample)
{
    if (!task.traits.hasHeadPerStep)
        return static_cast<int>(std::ranges::max_element(scoredSample.outputs) - scoredSample.outputs.begin());
    return scoredSample.predicted.empty() ? std::nullopt : std::optional(scoredSample.predicted.front());
}

/// How much each of the model's logits counts towards a class or an output.
std::vector<float> weightsFor(int subject, const Question& question, const Plan& plan)
{
    std::vector<float> weights(elementCount(plan.output));
    if (weights.size() < question.names.size()) // One output decides between two classes.
        weights.front() = subject == 1 ? 1 : -1;
    else
        weights.at(subject) = 1;
    return weights;
}

/// The logit of a character or class counts where it leads, among the first so many steps or pixels.
std::vector<float> weightsWhereLeading(int subject, const Tensor& logits, int steps)
{
    std::vector<float> weights(logits.values.size());
    const int width = logits.shape.back();
    for (int step = 0; step < steps; ++step) {
        const std::span row = std::span(logits.values).subspan(step * width, width);
        weights[step * width + subject] = row[subject] == std::ranges::max(row) ? 1 : 0;
    }
    return weights;
}

/// From [channels, positions...] to [positions..., channels].
void moveChannelsLast(Tensor& tensor)
{
    const std::vector<float> before = tensor.values;
    const std::size_t channels = tensor.shape.back();
    const std::size_t positions = before.size() / channels;
    for (std::size_t at = 0; at < before.size(); ++at)
        tensor.values[at % positions * channels + at / positions] = before[at];
}

using Placements = std::vector<std::optional<Placement>>;

bool isMapped(const std::optional<Placement>& placement)
{
    return placement && !placement->isColumns;
}

/// Whether an output of the layer may depend on other positions than its own.
bool mixesPositions(const PlannedLayer& layer, const std::optional<Placement>& placement)
{
    const LayerFamily family = typeOf(layer.settings).family;
    return !placement || layers::isAttention(layer) || family == LayerFamily::Recurrent || !layer.window.empty();
}

/// For each node, whether all its positions reach the model's output. After a ViT's last attention, only one does.
std::vector<bool> countsEverywhere(const Plan& plan, const Placements& placements)
{
    std::vector<bool> counts(plan.nodes.size());
    for (int node = plan.outputNode(); node >= 0; --node) {
        const PlannedLayer& layer = plan.nodes[node];
        counts[node] = counts[node] || node == plan.outputNode();
        if (!layer.reachesOutput || takesOneStep(layer) || !(counts[node] || mixesPositions(layer, placements[node])))
            continue;
        for (const int input : layer.inputs) {
            if (input != modelInput)
                counts[input] = true;
        }
    }
    return counts;
}

Placement placementAt(const Plan& plan, const std::string& path)
{
    const PlannedLayer* layer = plan.find(path);
    const std::optional<Placement> placement = layer ? placementsOf(plan)[layer - plan.nodes.data()] : std::nullopt;
    if (!placement)
        throw InputError("The model has no layer \"{}\" whose output lies over the input.", path);
    return *placement;
}

/// The shape in which a layer's weights meet the input, and whether they have their channels first.
struct FilterLayout {
    Shape shape;
    bool channelsFirst = true;
};

std::optional<FilterLayout> filterLayoutOf(const Plan& plan, const PlannedLayer& layer)
{
    const PlannedLayer* flatten = nullptr;
    for (int node = layer.inputs.front(); node != modelInput; node = plan.nodes[node].inputs.front()) {
        if (plan.nodes[node].settings.type() == "flatten")
            flatten = &plan.nodes[node];
    }
    if (layer.settings.type() == "dense" && flatten && flatten->input.size() == plan.input.size())
        return FilterLayout{flatten->input, flatten->settings.text("order") == "channels_first"};
    if (layer.settings.type() != "conv" || layer.input.size() != plan.input.size())
        return {};
    const Shape& weight = plan.tensors[layer.tensors.at("weight")].shape;
    Shape kernel(weight.begin() + 2, weight.end());
    kernel.push_back(weight[1]);
    return FilterLayout{kernel};
}

} // namespace

std::vector<const PlannedLayer*> mappedLayers(const Plan& plan)
{
    const Placements placements = placementsOf(plan);
    std::vector<const PlannedLayer*> mapped;
    for (std::size_t node = 0; node < placements.size(); ++node) {
        if (isMapped(placements[node]))
            mapped.push_back(&plan.nodes[node]);
    }
    return mapped;
}

const PlannedLayer* usualGradCamLayer(const Plan& plan)
{
    const Placements placements = placementsOf(plan);
    const std::vector<bool> counts = countsEverywhere(plan, placements);
    const bool isTransformer = !attentionLayers(plan).empty();
    for (int node = plan.outputNode(); node >= 0; --node) {
        const PlannedLayer& layer = plan.nodes[node];
        const LayerFamily family = typeOf(layer.settings).family;
        if (isMapped(placements[node]) && elementCount(placements[node]->grid) > 1 && counts[node] &&
            (isTransformer || layer.address.size() == 1) && family != LayerFamily::Pooling &&
            family != LayerFamily::Dropout)
            return &layer;
    }
    const std::vector<const PlannedLayer*> mapped = mappedLayers(plan);
    return mapped.empty() ? nullptr : mapped.front();
}

Tensor gradCam(const Tensor& output, const Tensor& gradient, const Shape& input)
{
    const std::size_t channels = output.shape.back();
    std::vector<double> weights(channels);
    for (std::size_t at = 0; at < gradient.values.size(); ++at)
        weights[at % channels] += gradient.values[at];

    data::Grid map({.sizes = data::Extent::of(output.shape).sizes});
    for (std::size_t position = 0; position < map.values.size(); ++position) {
        const double sum = std::inner_product(weights.begin(), weights.end(), &output.values[position * channels], 0.0);
        map.values[position] = std::isfinite(static_cast<float>(sum)) ? static_cast<float>(std::max(sum, 0.0)) : 0;
    }

    Tensor heat{input, data::resized(std::move(map), data::Extent::of(input).sizes).values};
    heat.shape.back() = 1;
    if (const float highest = std::ranges::max(heat.values); highest > 0) {
        for (float& value : heat.values)
            value /= highest;
    }
    return heat;
}

Tensor inBlocksOver(const Shape& input, const Tensor& map)
{
    data::Grid cells(data::Extent::of(map.shape));
    cells.values = map.values;
    Tensor blocks{input, data::resizedNearest(cells, data::Extent::of(input).sizes).values};
    blocks.shape.back() = 1;
    return blocks;
}

Explanation explain(const TrainedModel& model, const Batch& batch, const ExplanationRequest& request,
                    const Progress& progress)
{
    const Question question = questionOf(model);
    Inference inference(model);
    const Probe probe(inference.weights(), model.experiment.model, model.experiment.training,
                      [&] { report(progress, "Looking inside the model", 0); });
    const Plan plan = planFor(batch.shape, model.experiment.model, inference.weights());
    const auto outputOf = [&](const std::string& path) {
        return withoutBatchAxis(probe.outputs(batch, {path}).at(path));
    };

    Explanation result{.scoredSample =
                           scoredSampleOf(question, batch, 0, inference.evaluator().predict(batch).front())};
    result.subject = request.subject ? request.subject : usualSubject(*question.task, result.scoredSample);
    if (!request.featureLayer.empty())
        result.features = onGrid(outputOf(request.featureLayer), placementAt(plan, request.featureLayer));
    if (request.attentionLayer)
        result.attention = attentionMaps(plan, inference.weights(), probe, batch, *request.attentionLayer);
    if (request.gradCamLayer.empty() || !result.subject)
        return result;

    std::vector<float> weights;
    const bool labelsPixels = question.task->takes(LabelKind::Masks);
    const bool hasPlaces = question.task->traits.hasHeadPerStep || labelsPixels;
    if (hasPlaces) {
        const Tensor logits = outputOf(model.plan.nodes.back().path);
        const auto pixels = static_cast<int>(std::ssize(logits.values) / logits.shape.back());
        weights = weightsWhereLeading(*result.subject, logits, labelsPixels ? pixels : stepsOf(batch, 0, logits.shape));
    } else {
        weights = weightsFor(*result.subject, question, model.plan);
    }
    Attribution attribution = probe.attribute(batch, request.gradCamLayer, weights);
    if (hasPlaces) {
        // A character or an outline belongs to a place, which a gradient that is averaged over the sample would lose.
        std::vector<float>& outputs = attribution.output.values;
        std::ranges::transform(outputs, attribution.gradient.values, outputs.begin(), std::multiplies());
        std::ranges::fill(attribution.gradient.values, 1.0F);
    }
    const Placement placement = placementAt(plan, request.gradCamLayer);
    result.heat = gradCam(onGrid(attribution.output, placement), onGrid(attribution.gradient, placement), batch.shape);
    return result;
}

Filters firstFilters(const TrainedModel& model)
{
    const Plan& plan = model.plan;
    const auto first = std::ranges::find_if(plan.nodes, [](const PlannedLayer& layer) {
        return layer.reachesOutput && (choosesItsChannels(typeOf(layer.settings).family) || layers::isAttention(layer));
    });
    const std::optional<FilterLayout> layout = first == plan.nodes.end() ? std::nullopt : filterLayoutOf(plan, *first);
    if (!layout)
        return {};
    const Tensor& weight = model.weights.at(plan.tensors[first->tensors.at("weight")].name);
    const std::int64_t size = elementCount(layout->shape);
    if (layout->shape.size() < 2 || size * weight.shape.front() != std::ssize(weight.values))
        return {};

    Filters result{.layer = first->path};
    for (auto start = weight.values.begin(); start != weight.values.end(); start += size) {
        result.filters.push_back({layout->shape, {start, start + size}});
        if (layout->channelsFirst)
            moveChannelsLast(result.filters.back());
    }
    return result;
}

} // namespace strata
