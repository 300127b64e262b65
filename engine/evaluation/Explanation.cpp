#include "evaluation/Explanation.h"

#include "data/transforms/Grid.h"
#include "evaluation/Inference.h"
#include "layers/Catalogue.h"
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

/// A character's logit counts at the steps where it leads. `logits` is [steps, characters].
std::vector<float> weightsForCharacter(int character, const Tensor& logits, int steps)
{
    std::vector<float> weights(logits.values.size());
    const int width = logits.shape.back();
    for (int step = 0; step < steps; ++step) {
        const std::span row = std::span(logits.values).subspan(step * width, width);
        weights[step * width + character] = row[character] == std::ranges::max(row) ? 1 : 0;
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

} // namespace

std::vector<const PlannedLayer*> mappedLayers(const Plan& plan)
{
    std::vector<const PlannedLayer*> layers;
    for (const PlannedLayer& layer : plan.nodes) {
        if (plan.input.size() > 1 && layer.output.size() == plan.input.size())
            layers.push_back(&layer);
    }
    return layers;
}

const PlannedLayer* usualGradCamLayer(const Plan& plan)
{
    const std::vector<const PlannedLayer*> layers = mappedLayers(plan);
    const auto found = std::find_if(layers.rbegin(), layers.rend(), [](const PlannedLayer* layer) {
        const LayerFamily family = typeOf(layer->settings).family;
        return layer->address.size() == 1 && elementCount(layer->output) > layer->output.back() &&
               family != LayerFamily::Pooling && family != LayerFamily::Dropout;
    });
    if (found != layers.rend())
        return *found;
    return layers.empty() ? nullptr : layers.front();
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

Explanation explain(const TrainedModel& model, const Batch& batch, const ExplanationRequest& request,
                    const Progress& progress)
{
    const Question question = questionOf(model);
    Inference inference(model);
    const Probe probe(inference.weights(), model.experiment.model, model.experiment.training,
                      [&] { report(progress, "Looking inside the model", 0); });
    const auto outputOf = [&](const std::string& path) {
        return withoutBatchAxis(probe.outputs(batch, {path}).at(path));
    };

    Explanation result{.scoredSample =
                           scoredSampleOf(question, batch, 0, inference.evaluator().predict(batch).front())};
    result.subject = request.subject ? request.subject : usualSubject(*question.task, result.scoredSample);
    if (!request.featureLayer.empty())
        result.features = outputOf(request.featureLayer);
    if (request.gradCamLayer.empty() || !result.subject)
        return result;

    std::vector<float> weights;
    if (question.task->traits.hasHeadPerStep) {
        const Tensor logits = outputOf(model.plan.nodes.back().path);
        weights = weightsForCharacter(*result.subject, logits, stepsOf(batch, 0, logits.shape));
    } else {
        weights = weightsFor(*result.subject, question, model.plan);
    }
    Attribution attribution = probe.attribute(batch, request.gradCamLayer, weights);
    if (question.task->traits.hasHeadPerStep) {
        // A character belongs to a place, which a gradient that is averaged over the line would lose.
        std::vector<float>& outputs = attribution.output.values;
        std::ranges::transform(outputs, attribution.gradient.values, outputs.begin(), std::multiplies());
        std::ranges::fill(attribution.gradient.values, 1.0F);
    }
    result.heat = gradCam(withoutBatchAxis(std::move(attribution.output)),
                          withoutBatchAxis(std::move(attribution.gradient)), batch.shape);
    return result;
}

Filters firstFilters(const TrainedModel& model)
{
    const Plan& plan = model.plan;
    const auto familyOf = [](const PlannedLayer& layer) { return typeOf(layer.settings).family; };
    const auto first = std::ranges::find_if(plan.nodes, choosesItsChannels, familyOf);
    if (first == plan.nodes.end() || !first->tensors.contains("weight"))
        return {};
    const bool isKernel = familyOf(*first) == LayerFamily::Convolution;
    const auto flatten = std::find_if(plan.nodes.begin(), first,
                                      [](const PlannedLayer& layer) { return layer.settings.type() == "flatten"; });
    if (!isKernel && flatten == first)
        return {};

    const Tensor& weight = model.weights.at(plan.tensors[first->tensors.at("weight")].name);
    Shape shape = isKernel ? Shape(weight.shape.begin() + 1, weight.shape.end()) : flatten->input;
    if (isKernel)
        std::ranges::rotate(shape, shape.begin() + 1);
    const std::int64_t size = elementCount(shape);
    if (shape.size() < 2 || size * weight.shape.front() != std::ssize(weight.values))
        return {};

    Filters result{.layer = first->path};
    for (auto start = weight.values.begin(); start != weight.values.end(); start += size) {
        result.filters.push_back({shape, {start, start + size}});
        if (isKernel || flatten->settings.text("order") == "channels_first")
            moveChannelsLast(result.filters.back());
    }
    return result;
}

} // namespace strata
