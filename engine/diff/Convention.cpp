#include "diff/Convention.h"

#include "core/Text.h"
#include "experiment/Training.h"

#include <fmt/core.h>

#include <algorithm>

namespace strata {
namespace {

/// How many times the convention counts the tensor.
int timesCounted(const PlannedTensor& tensor, Convention convention)
{
    if (convention == Convention::Keras)
        return 1;
    if (tensor.kind == TensorKind::Statistic)
        return 0;
    return tensor.doubledInPyTorch ? 2 : 1;
}

void add(Counts& counts, const PlannedTensor& tensor, Convention convention)
{
    const int times = timesCounted(tensor, convention);
    const std::int64_t values = times * tensor.count();
    if (tensor.kind == TensorKind::Statistic)
        counts.statistics += tensor.count();
    else
        (tensor.kind == TensorKind::Frozen ? counts.frozen : counts.trainable) += values;
    counts.total += values;
    counts.tensors += times;
    counts.secondBiases += times == 2 ? tensor.count() : 0;
}

/// In the order of Plan::tensors.
std::vector<const PlannedTensor*> ownTensors(const Plan& plan, const PlannedLayer& layer)
{
    std::vector<const PlannedTensor*> own;
    if (layer.tensors.empty() || layer.settings.has("shares"))
        return own;
    own.reserve(layer.tensors.size());
    for (const auto& [role, index] : layer.tensors)
        own.push_back(&plan.tensors[index]);
    std::ranges::sort(own);
    return own;
}

/// [out, in, k...] becomes [k..., in, out].
Shape kerasShape(Shape shape)
{
    if (shape.size() >= 2) {
        std::swap(shape[0], shape[1]);
        std::rotate(shape.begin(), shape.begin() + 2, shape.end());
    }
    return shape;
}

struct Sharing {
    std::int64_t layers = 0;
    std::int64_t values = 0;
};

Sharing sharingIn(const Plan& plan, Convention convention)
{
    Sharing sharing;
    for (const PlannedLayer& layer : plan.nodes) {
        if (layer.tensors.empty() || !layer.settings.has("shares"))
            continue;
        ++sharing.layers;
        for (const auto& [role, index] : layer.tensors)
            sharing.values += timesCounted(plan.tensors[index], convention) * plan.tensors[index].count();
    }
    return sharing;
}

} // namespace

Counts countParameters(const Plan& plan, Convention convention)
{
    Counts counts;
    for (const PlannedTensor& tensor : plan.tensors)
        add(counts, tensor, convention);
    return counts;
}

Counts countParameters(const Plan& plan, const PlannedLayer& layer, Convention convention)
{
    Counts counts;
    for (const PlannedTensor* tensor : ownTensors(plan, layer))
        add(counts, *tensor, convention);
    return counts;
}

std::vector<FrameworkTensor> frameworkTensors(const Plan& plan, const PlannedLayer& layer, Convention convention)
{
    std::vector<FrameworkTensor> tensors;
    for (const PlannedTensor* tensor : ownTensors(plan, layer)) {
        const std::string role = tensor->name.substr(layer.path.size() + 1);
        if (convention == Convention::Keras) {
            tensors.push_back(tensor->kerasRole.empty()
                                  ? FrameworkTensor{role, tensor->shape}
                                  : FrameworkTensor{tensor->kerasRole, kerasShape(tensor->shape)});
        } else if (tensor->doubledInPyTorch) {
            for (const std::string name : {"bias_ih", "bias_hh"})
                tensors.push_back({role.ends_with("_reverse") ? name + "_reverse" : name, tensor->shape});
        } else if (tensor->kind != TensorKind::Statistic) {
            tensors.push_back({role, tensor->shape});
        }
    }
    return tensors;
}

std::vector<std::string> conventionNotes(const Plan& plan, Convention convention)
{
    const bool keras = convention == Convention::Keras;
    const Counts counts = countParameters(plan, Convention::PyTorch);
    const std::string statistics = counted(counts.statistics, "running statistic");
    const std::string biases = formatCount(counts.secondBiases);
    const Sharing sharing = sharingIn(plan, convention);

    std::vector<std::string> notes;
    if (counts.statistics > 0)
        notes.push_back(keras ? fmt::format("Keras counts {}, which PyTorch leaves out.", statistics)
                              : fmt::format("PyTorch leaves out {}, which Keras counts.", statistics));
    if (counts.secondBiases > 0)
        notes.push_back(keras ? fmt::format("Keras gives an LSTM one bias; PyTorch's second would add {}.", biases)
                              : fmt::format("PyTorch gives an LSTM a second bias, which adds {}.", biases));
    if (sharing.layers > 0)
        notes.push_back(fmt::format("Shared tensors count once, which saves {} in {}.", formatCount(sharing.values),
                                    counted(sharing.layers, "layer")));
    return notes;
}

TrainingState trainingState(const Plan& plan, const Training& training, Convention convention)
{
    const Counts counts = countParameters(plan, convention);
    const std::int64_t averaged = counts.trainable + counts.frozen + counts.statistics;
    return {.optimizer = counts.trainable * training.optimizerSlots(),
            .average = training.settings.has("weight_average") ? averaged : 0};
}

} // namespace strata
