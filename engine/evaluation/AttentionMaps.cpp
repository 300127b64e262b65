#include "evaluation/AttentionMaps.h"

#include "core/Error.h"
#include "evaluation/Placement.h"
#include "layers/Attention.h"
#include "training/Probe.h"

#include <algorithm>
#include <ranges>

namespace strata {
namespace {

/// A number for each step.
using StepShares = std::vector<float>;

/// One layer's attention for one sample. The gradient that reaches a head's values is the sum of the queries' rows of
/// attention, each times that query's gradient. So the training kernels give any such sum, with no matrix of scores.
class AttendedLayer {
public:
    AttendedLayer(const Parameters& weights, const PlannedLayer& layer, std::span<const float> input)
        : m_backend(&weights.backend()),
          m_shape(layers::selfAttentionOf(layer)),
          m_projected(zeros(*m_backend, 3 * std::ssize(input))),
          m_y(m_backend->allocate(std::ssize(input))),
          m_softmaxes(m_backend->allocate(2 * std::ssize(input) / m_shape.headSize))
    {
        const auto tensor = [&](const char* role) { return weights.part(weights.all(), layer.tensors.at(role)); };
        const std::unique_ptr<Buffer> x = m_backend->allocate(std::ssize(input));
        m_backend->upload(input, x->view());
        if (layer.tensors.contains("in_bias"))
            m_backend->fillRows(tensor("in_bias"), m_projected->view());
        const MatrixProduct projection{.rows = m_shape.steps,
                                       .columns = 3 * m_shape.channels(),
                                       .depth = m_shape.channels(),
                                       .transposeRight = true,
                                       .accumulate = true};
        m_backend->multiplyMatrices(projection, x->view(), tensor("in_weight"), m_projected->view());
        m_backend->attend(m_shape, m_projected->view(), m_y->view(), m_softmaxes->view());
    }

    /// For each head, what each step gets of the attention of all queries, which count by their shares.
    std::vector<StepShares> byHead(const StepShares& queries) const
    {
        const std::int64_t channels = m_shape.channels();
        std::vector<float> values(m_y->view().size);
        for (std::size_t at = 0; at < values.size(); ++at)
            values[at] = queries[at / channels];
        const std::unique_ptr<Buffer> dy = m_backend->allocate(m_y->view().size);
        const std::unique_ptr<Buffer> dProjected = m_backend->allocate(m_projected->view().size);
        m_backend->upload(values, dy->view());
        m_backend->attentionGradient(m_shape, m_projected->view(), m_y->view(), m_softmaxes->view(), dy->view(),
                                     dProjected->view());
        values.resize(dProjected->view().size);
        m_backend->download(dProjected->view(), values);

        std::vector<StepShares> heads(m_shape.heads, StepShares(m_shape.steps));
        for (int head = 0; head < m_shape.heads; ++head) {
            for (int step = 0; step < m_shape.steps; ++step)
                heads[head][step] = values[(3 * step + 2) * channels + head * m_shape.headSize];
        }
        return heads;
    }

private:
    Backend* m_backend;
    SelfAttention m_shape;
    std::unique_ptr<Buffer> m_projected, m_y, m_softmaxes;
};

StepShares meanOfShares(const std::vector<StepShares>& all)
{
    StepShares mean(all.front().size());
    for (const StepShares& shares : all) {
        for (std::size_t step = 0; step < mean.size(); ++step)
            mean[step] += shares[step] / static_cast<float>(all.size());
    }
    return mean;
}

int indexIn(const Plan& plan, const PlannedLayer* layer)
{
    return static_cast<int>(layer - plan.nodes.data());
}

/// The step that a later layer keeps of a sequence as long as the node's.
std::optional<int> stepTakenAfter(const Plan& plan, int node)
{
    const int steps = plan.nodes[node].output.front();
    for (const PlannedLayer& later : std::span(plan.nodes).subspan(node)) {
        if (later.reachesOutput && takesOneStep(later) && later.input.front() == steps) {
            const std::int64_t index = later.settings.integer(later.settings.type() == "take" ? "index" : "start");
            return static_cast<int>(index < 0 ? index + steps : index);
        }
    }
    return {};
}

std::vector<const PlannedLayer*> layersToMap(const Plan& plan, const std::string& path)
{
    std::vector<const PlannedLayer*> chosen = path.empty() ? rolloutLayers(plan) : attentionLayers(plan);
    std::erase_if(chosen, [&](const PlannedLayer* layer) { return !path.empty() && layer->path != path; });
    if (chosen.empty())
        throw InputError("The model has no attention layer{}.", path.empty() ? "" : " \"" + path + "\"");
    return chosen;
}

} // namespace

std::vector<const PlannedLayer*> attentionLayers(const Plan& plan)
{
    std::vector<const PlannedLayer*> found;
    for (const PlannedLayer& layer : plan.nodes) {
        if (layer.reachesOutput && layers::isAttention(layer))
            found.push_back(&layer);
    }
    return found;
}

std::vector<const PlannedLayer*> rolloutLayers(const Plan& plan)
{
    std::vector<const PlannedLayer*> found = attentionLayers(plan);
    if (found.empty())
        return found;
    const int last = indexIn(plan, found.back());
    const int steps = found.back()->output.front();
    std::vector<bool> leadsToLast(last + 1);
    leadsToLast[last] = true;
    for (int node = last; node >= 0; --node) {
        for (const int input : plan.nodes[node].inputs) {
            if (input != modelInput && leadsToLast[node])
                leadsToLast[input] = true;
        }
    }
    std::erase_if(found, [&](const PlannedLayer* layer) {
        return !leadsToLast[indexIn(plan, layer)] || layer->output.front() != steps;
    });
    return found;
}

AttentionMaps attentionMaps(const Plan& plan, const Parameters& weights, const Probe& probe, const Batch& batch,
                            const std::string& path)
{
    const std::vector<const PlannedLayer*> chosen = layersToMap(plan, path);
    std::vector<std::string> sources;
    for (const PlannedLayer* layer : chosen) {
        if (layer->inputs.front() != modelInput)
            sources.push_back(plan.nodes[layer->inputs.front()].path);
    }
    const Tensors outputs = probe.outputs(batch, sources);
    const auto attentionOf = [&](const PlannedLayer* layer) {
        const int source = layer->inputs.front();
        return AttendedLayer(weights, *layer,
                             source == modelInput ? batch.inputs : outputs.at(plan.nodes[source].path).values);
    };

    const int last = indexIn(plan, chosen.back());
    const int steps = chosen.back()->output.front();
    const std::optional<Placement> placed = placementsOf(plan)[last];
    const Placement placement = placed.value_or(Placement{.grid = {steps}});
    AttentionMaps maps{.liesOverInput = placed.has_value(), .query = stepTakenAfter(plan, last)};
    if (!maps.query && placement.first > 0)
        maps.query = 0;
    maps.queryIsClassToken = maps.query && *maps.query < placement.first;
    StepShares queries(steps, maps.query ? 0 : 1 / static_cast<float>(steps));
    if (maps.query)
        queries[*maps.query] = 1;

    std::vector<StepShares> parts;
    StepShares overall = queries;
    if (path.empty()) {
        for (const PlannedLayer* layer : std::views::reverse(chosen)) {
            const AttendedLayer attention = attentionOf(layer);
            parts.insert(parts.begin(), meanOfShares(attention.byHead(queries)));
            overall = meanOfShares({overall, meanOfShares(attention.byHead(overall))});
        }
    } else {
        parts = attentionOf(chosen.back()).byHead(queries);
        overall = meanOfShares(parts);
    }
    maps.overall = onGrid({{steps, 1}, overall}, placement);
    maps.parts.reserve(parts.size());
    for (const StepShares& part : parts)
        maps.parts.push_back(onGrid({{steps, 1}, part}, placement));
    return maps;
}

} // namespace strata
