#include "diagnostics/SnapshotTaking.h"

#include "layers/Catalogue.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace strata {
namespace {

struct Squares {
    double weights = 0;
    double gradients = 0;
    double update = 0;
};

/// In doubles: the square of a vanishing or an exploding gradient is beyond a float.
double sumOfSquares(const std::vector<float>& values)
{
    return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus<>(),
                                 [](double value) { return value * value; });
}

std::optional<float> ifFinite(double value)
{
    return value <= std::numeric_limits<float>::max() ? std::optional(static_cast<float>(value)) : std::nullopt;
}

/// Returns the sums of the trained tensors, by their indexes.
std::map<int, Squares> addTensors(Snapshot& snapshot, Trainer& trainer, const StepProfile& profile)
{
    std::map<int, Squares> squares;
    const std::vector<PlannedTensor>& tensors = trainer.weights().tensors();
    for (int index = 0; index < std::ssize(tensors); ++index) {
        if (tensors[index].kind != TensorKind::Trainable)
            continue;
        const auto measure = [](const std::vector<float>& values, double& sum) {
            sum = sumOfSquares(values);
            return histogramOf(values);
        };
        TensorSnapshot& tensor = snapshot.tensors.emplace_back(TensorSnapshot{.name = tensors[index].name});
        tensor.weights = measure(trainer.valuesOf(index), squares[index].weights);
        tensor.gradients = measure(trainer.gradientOf(index), squares[index].gradients);
        squares[index].update = std::pow(profile.updateNorms.at(tensor.name), 2);
    }
    return squares;
}

void addNorms(LayerSnapshot& figures, const PlannedLayer& layer, const std::map<int, Squares>& byTensor)
{
    Squares sums;
    for (const auto& [role, index] : layer.tensors) {
        if (const auto found = byTensor.find(index); found != byTensor.end()) {
            sums.weights += found->second.weights;
            sums.gradients += found->second.gradients;
            sums.update += found->second.update;
            figures.gradientNorm = ifFinite(std::sqrt(sums.gradients));
        }
    }
    if (sums.weights > 0)
        figures.updateRatio = ifFinite(std::sqrt(sums.update / sums.weights));
}

/// For each layer that can die, a sum for each channel that is 0 only if all its outputs for the batch are.
/// The probe's memory comes on top of the step's, so large samples go through it a few at a time.
std::map<std::string, std::vector<float>> channelSums(const Probe& probe, const Batch& batch, const Plan& plan)
{
    if (std::ranges::none_of(plan.nodes,
                             [](const PlannedLayer& layer) { return typeOf(layer.settings).traits.canDie; }))
        return {};
    constexpr std::int64_t mostValues = 4 << 20;
    const std::int64_t atOnce = std::max<std::int64_t>(mostValues / std::max<std::int64_t>(plan.largestOutput, 1), 2);
    const std::int64_t sampleSize = std::ssize(batch.inputs) / batch.samples;
    std::map<std::string, std::vector<float>> sums;
    for (std::int64_t first = 0; first < batch.samples; first += atOnce) {
        const std::int64_t count = std::min(atOnce, batch.samples - first);
        const auto start = batch.inputs.begin() + first * sampleSize;
        Batch part{.samples = static_cast<int>(count), .shape = batch.shape};
        part.inputs.assign(start, start + count * sampleSize);
        for (const LayerSummary& summary : probe.summarise(part, {.batchStatistics = true})) {
            if (!canDie(summary))
                continue;
            std::vector<float>& channels = sums[summary.path];
            channels.resize(summary.means.size());
            std::ranges::transform(channels, summary.means, channels.begin(), std::plus());
        }
    }
    return sums;
}

} // namespace

bool canDie(const LayerSummary& layer)
{
    return findLayerType(layer.type)->traits.canDie;
}

Snapshot takeSnapshot(Trainer& trainer, const Probe& probe, const Batch& batch)
{
    const StepProfile profile = trainer.takeProfile().value();
    Snapshot snapshot{.step = trainer.stepsDone(),
                      .lossSeconds = static_cast<float>(profile.lossSeconds),
                      .updateSeconds = static_cast<float>(profile.updateSeconds)};
    const std::map<int, Squares> squares = addTensors(snapshot, trainer, profile);

    std::map<std::string, LayerSnapshot> byPath;
    for (const LayerTime& time : profile.layers) {
        byPath[time.path].forwardSeconds = static_cast<float>(time.forwardSeconds);
        byPath[time.path].backwardSeconds = static_cast<float>(time.backwardSeconds);
    }
    for (const auto& [path, sums] : channelSums(probe, batch, trainer.plan())) {
        if (std::ranges::all_of(sums, [](float sum) { return std::isfinite(sum); }))
            byPath[path].deadShare =
                static_cast<float>(std::ranges::count(sums, 0.0F)) / static_cast<float>(sums.size());
    }
    for (const PlannedLayer& layer : trainer.plan().nodes) {
        LayerSnapshot& figures = byPath[layer.path];
        addNorms(figures, layer, squares);
        if (figures == LayerSnapshot())
            continue;
        figures.path = layer.path;
        snapshot.layers.push_back(std::move(figures));
    }
    return snapshot;
}

} // namespace strata
