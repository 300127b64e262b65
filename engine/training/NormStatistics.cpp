#include "training/NormStatistics.h"

#include "network/Network.h"
#include "training/Evaluator.h"
#include "training/Probe.h"

#include <algorithm>

namespace strata {

NormStatistics::NormStatistics(Parameters& weights, const Plan& plan, int batchSize) : m_weights(&weights)
{
    for (const PlannedLayer* layer : layersOf(plan)) {
        if (layer->settings.type() != "batch_norm" || layer->frozen)
            continue;
        const std::int64_t positions = elementCount(layer->input) / layer->input.back();
        if (positions * batchSize == 1)
            continue;
        m_fewestPositions = std::min(m_fewestPositions, positions);
        for (const char* role : {"running_mean", "running_var"}) {
            if (!m_tensors.insert(layer->tensors.at(role)).second)
                m_areShared = true;
        }
    }
}

Tensors NormStatistics::download() const
{
    Tensors statistics;
    for (const int index : m_tensors) {
        const PlannedTensor& planned = m_weights->tensors()[index];
        Tensor& tensor = statistics[planned.name];
        tensor = {.shape = planned.shape, .values = std::vector<float>(planned.count())};
        m_weights->backend().download(m_weights->part(m_weights->all(), index), tensor.values);
    }
    return statistics;
}

void NormStatistics::upload(const Tensors& statistics) const
{
    for (const int index : m_tensors) {
        const Tensor& tensor = statistics.at(m_weights->tensors()[index].name);
        m_weights->backend().upload(tensor.values, m_weights->part(m_weights->all(), index));
    }
}

void NormStatistics::substitute(const Tensors& statistics, const std::function<void()>& work) const
{
    const Tensors own = download();
    try {
        upload(statistics);
        work();
    } catch (...) {
        upload(own);
        throw;
    }
    upload(own);
}

Tensors NormStatistics::measure(const Model& model, const Training& training, const std::function<const Batch*()>& next,
                                const std::function<void()>& betweenLayers) const
{
    // Any other start would leave its rounding error in the result, and a stale statistic can be huge.
    Tensors start = download();
    for (auto& [name, tensor] : start)
        std::ranges::fill(tensor.values, 0.0F);
    // Layers that share statistics pull them one after the other. Only with small pulls do they weigh alike.
    const int pullsPerBatch = m_areShared ? 32 : 1;

    Tensors measured;
    substitute(start, [&] {
        std::optional<Network> network;
        double pulled = 0;
        while (const Batch* batch = next()) {
            if (batch->samples == 1 && m_fewestPositions == 1)
                continue;
            if (!network || network->plan().input != batch->shape)
                network.emplace(*m_weights, planFor(batch->shape, model, *m_weights),
                                recipeFor({.batchStatistics = true}, training));
            network->forward(batch->inputs, 0, betweenLayers);
            for (int pull = 0; pull < pullsPerBatch; ++pull) {
                pulled += batch->samples;
                network->commit(static_cast<float>(batch->samples / pulled));
            }
        }
        if (network)
            measured = download();
    });
    return measured;
}

} // namespace strata
