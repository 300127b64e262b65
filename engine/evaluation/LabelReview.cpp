#include "evaluation/LabelReview.h"

#include "compute/Devices.h"
#include "core/Error.h"
#include "core/Machine.h"
#include "core/ParallelFor.h"
#include "core/Random.h"
#include "data/Loader.h"
#include "data/sources/Part.h"
#include "network/Network.h"
#include "runs/store/Weights.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

namespace strata {
namespace {

using Description = std::vector<float>;
using Descriptions = std::map<std::uint64_t, Description>;

constexpr std::size_t neighbourCount = 10;
constexpr std::size_t longestDescription = 1024;
/// Of more samples, so many are drawn to be the neighbours.
constexpr std::size_t mostReferences = 3000;

/// All layers before the last one with tensors. It has none if that is the first.
Model bodyOf(const TrainedModel& model)
{
    Model body = model.experiment.model;
    std::size_t head = 0;
    for (const int node : model.plan.outermost) {
        if (model.plan.nodes[node].totals.parameters() > 0)
            head = model.plan.nodes[node].address.front();
    }
    body.layers.erase(body.layers.begin() + static_cast<std::ptrdiff_t>(head), body.layers.end());
    return body;
}

/// Pretrained weights have never seen the labels, whereas training draws a sample towards the class that it was given.
Tensors unbiasedWeights(const TrainedModel& model, const Plan& body)
{
    const Settings& training = model.experiment.training.settings;
    try {
        if (training.has("init"))
            return weightsFor(body, loadStartingWeights(model.experiment.resolve(training.text("init"))), model.run);
    } catch (const InputError&) { // They have gone, or lack some of the layers.
        return weightsFor(body, model.weights, model.run);
    }
    return weightsFor(body, model.weights, model.run);
}

/// Long features are folded onto each other with random signs, which about keeps their distances.
Description describedBy(std::span<const float> features)
{
    Description description(std::min(features.size(), longestDescription));
    Random random(0, Purpose::Order);
    for (std::size_t at = 0; at < features.size(); ++at)
        description[at % longestDescription] +=
            at < longestDescription || random.chance(0.5) ? features[at] : -features[at];
    return description;
}

/// By the samples' content. Those of the last call are kept, since a pretrained body gives them again after each
/// correction.
Descriptions describeSamples(const TrainedModel& model, const Dataset& dataset, Subset subset, const Progress& progress)
{
    static std::mutex mutex;
    static std::pair<std::uint64_t, Descriptions> kept;
    const Model body = bodyOf(model);
    const Plan plan = analyse(body);
    const Tensors tensors = unbiasedWeights(model, plan);
    const Data& data = dataset.resolved();
    std::uint64_t identity = data::hashed(
        0, formatExperiment(
               {.model = body, .data = {.settings = data.settings, .scale = data.scale, .features = data.features}}));
    for (const auto& [name, tensor] : tensors)
        identity = data::hashed(identity, std::span<const float>(tensor.values));
    Descriptions descriptions;
    if (const std::lock_guard lock(mutex); kept.first == identity)
        descriptions = kept.second;
    std::erase_if(subset.rows, [&](std::uint32_t row) { return descriptions.contains(dataset.contentOf(row)); });
    if (subset.empty())
        return descriptions;

    const std::unique_ptr<Backend> backend = openBackend("cpu", {.precision = Precision::Mixed});
    Parameters weights(*backend, plan);
    weights.restore(tensors);
    backend->holdConstant(weights.all());
    Network network(weights, plan);
    Loader loader(dataset, subset, model.experiment.training.batchSize(), 0);
    std::int64_t done = 0;
    for (const Batch* batch = loader.next(); batch != nullptr; batch = loader.next()) {
        const std::size_t each = elementCount(plan.output);
        std::vector<float> features(batch->samples * each);
        backend->download(
            network.forward(batch->inputs, 0, [&] { report(progress, "Comparing samples", done, subset.size()); }),
            features);
        for (int sample = 0; sample < batch->samples; ++sample, ++done)
            descriptions[dataset.contentOf(loader.rows()[sample])] =
                describedBy(std::span(features).subspan(sample * each, each));
    }
    const std::lock_guard lock(mutex);
    kept = {identity, descriptions};
    return descriptions;
}

/// About their mean, and to length 1, so that a product is a cosine.
void normalise(Descriptions& descriptions)
{
    Description mean(descriptions.begin()->second.size());
    for (const auto& [content, description] : descriptions) {
        for (std::size_t at = 0; at < mean.size(); ++at)
            mean[at] += description[at] / static_cast<float>(descriptions.size());
    }
    for (auto& [content, description] : descriptions) {
        std::ranges::transform(description, mean, description.begin(), std::minus());
        const float length =
            std::sqrt(std::transform_reduce(description.begin(), description.end(), description.begin(), 0.0F));
        for (float& value : description)
            value = length > 0 && std::isfinite(length) ? value / length : 0;
    }
}

struct DescribedSample {
    std::uint32_t row;
    int label;
    std::uint64_t unit;
    const Description* description;
};

DoubtfulLabel voteOn(const DescribedSample& sample, std::span<const DescribedSample> references, std::size_t classes)
{
    std::vector<std::pair<float, int>> near;
    for (const DescribedSample& other : references) {
        if (other.unit != sample.unit) // A patient's other slices would share a wrong label.
            near.emplace_back(std::transform_reduce(sample.description->begin(), sample.description->end(),
                                                    other.description->begin(), 0.0F),
                              other.label);
    }
    const auto end = near.begin() + static_cast<std::ptrdiff_t>(std::min(near.size(), neighbourCount));
    std::ranges::partial_sort(near, end, std::greater());
    constexpr double sharpness = 5;
    std::vector<double> votes(classes);
    for (const auto& [cosine, label] : std::span(near.begin(), end))
        votes[label] += std::exp(sharpness * cosine);
    const auto best = std::ranges::max_element(votes);
    if (*best == 0)
        return {sample.row, sample.label, sample.label};
    return {sample.row, sample.label, static_cast<int>(best - votes.begin()),
            *best / std::reduce(votes.begin(), votes.end())};
}

} // namespace

bool canReviewLabels(const TrainedModel& model, const Dataset& dataset)
{
    return !dataset.classCounts({}).empty() && !bodyOf(model).layers.empty();
}

std::vector<DoubtfulLabel> doubtfulLabels(const TrainedModel& model, const Dataset& dataset, const Progress& progress)
{
    Subset all;
    for (const Split split : allSplits)
        std::ranges::copy(dataset.split(split).rows, std::back_inserter(all.rows));
    Descriptions descriptions = describeSamples(model, dataset, all, progress);
    if (descriptions.empty())
        return {};
    normalise(descriptions);
    std::vector<DescribedSample> samples;
    for (std::int64_t at = 0; at < all.size(); ++at) {
        const std::uint32_t row = all.rows[at];
        if (const auto found = descriptions.find(dataset.contentOf(row)); found != descriptions.end())
            samples.push_back({row, dataset.classOf(all, at), dataset.unitOf(row), &found->second});
    }
    Random(0, Purpose::Order).shuffle(std::span(samples));

    std::vector<DoubtfulLabel> doubtful(samples.size());
    const std::span references = std::span(samples).first(std::min(samples.size(), mostReferences));
    parallelFor(samples.size(), usableCores(), "Comparing labels", progress, [&](std::size_t at) {
        doubtful[at] = voteOn(samples[at], references, dataset.resolved().classes.size());
    });
    std::erase_if(doubtful, [](const DoubtfulLabel& one) { return one.likelier == one.label; });
    std::ranges::stable_sort(doubtful, std::greater(), &DoubtfulLabel::share);
    return doubtful;
}

} // namespace strata
