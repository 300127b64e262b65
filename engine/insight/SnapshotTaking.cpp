#include "insight/SnapshotTaking.h"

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

} // namespace

bool canDie(const LayerSummary& layer)
{
    return layer.type == "relu" || layer.type == "relu6";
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
    for (const LayerSummary& summary : probe.summarise(batch, {.batchStatistics = true})) {
        if (canDie(summary) && summary.finite) {
            byPath[summary.path].deadShare =
                static_cast<float>(std::ranges::count(summary.means, 0.0F)) / static_cast<float>(summary.means.size());
        }
    }
    for (const PlannedLayer* layer : layersOf(trainer.plan())) {
        LayerSnapshot& figures = byPath[layer->path];
        addNorms(figures, *layer, squares);
        if (figures == LayerSnapshot())
            continue;
        figures.path = layer->path;
        snapshot.layers.push_back(std::move(figures));
    }
    return snapshot;
}

} // namespace strata
