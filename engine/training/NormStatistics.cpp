#include "training/NormStatistics.h"

#include "network/Network.h"
#include "training/Evaluator.h"

#include <algorithm>

namespace strata {

NormStatistics::NormStatistics(Parameters& weights, const Plan& plan, int batchSize) : m_weights(&weights)
{
    for (const PlannedLayer& layer : plan.nodes) {
        const std::int64_t positions = elementCount(layer.input) / layer.input.back();
        if (layer.frozen || positions * batchSize == 1)
            continue;
        for (const auto& [role, index] : layer.tensors) {
            if (plan.tensors[index].kind != TensorKind::Statistic)
                continue;
            m_fewestPositions = std::min(m_fewestPositions, positions);
            if (!m_tensors.insert(index).second)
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
    // Layers that share statistics move them one after the other. Only with small moves do they weigh alike.
    const int commitsPerBatch = m_areShared ? 32 : 1;

    Tensors measured;
    substitute(start, [&] {
        std::optional<Network> network;
        double weighed = 0;
        while (const Batch* batch = next()) {
            if (batch->samples == 1 && m_fewestPositions == 1)
                continue;
            if (!network || network->plan().input != batch->shape)
                network.emplace(*m_weights, planFor(batch->shape, model, *m_weights),
                                recipeFor({.batchStatistics = true}, training));
            network->forward(batch->inputs, 0, betweenLayers);
            for (int commit = 0; commit < commitsPerBatch; ++commit) {
                weighed += batch->samples;
                network->commit(static_cast<float>(batch->samples / weighed));
            }
        }
        if (network)
            measured = download();
    });
    return measured;
}

} // namespace strata
