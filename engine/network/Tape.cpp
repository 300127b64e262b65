#include "network/Tape.h"

#include <algorithm>
#include <utility>

namespace strata {

Tape::Tape(const Parameters& parameters, const Recipe& recipe, Share share)
    : m_parameters(&parameters), m_recipe(&recipe), m_share(share), m_sentFrom(parameters.trainable().size)
{
    setIdle(share.samples == 0);
}

bool Tape::mayRewrite(std::string_view name)
{
    if (!m_recipe->rewrites || m_recipe->tap)
        return false;
    ++m_rewritesMade[std::string(name)];
    return true;
}

Slot Tape::tensor(const PlannedLayer& layer, std::string_view role) const
{
    const auto found = layer.tensors.find(role);
    return found == layer.tensors.end() ? View() : m_parameters->part(m_parameters->all(), found->second);
}

Slot Tape::gradient(const PlannedLayer& layer, std::string_view role) const
{
    const auto found = layer.tensors.find(role);
    if (!m_recipe->gradients || found == layer.tensors.end() ||
        m_parameters->tensors()[found->second].kind != TensorKind::Trainable)
        return {};
    return m_parameters->part(*m_recipe->gradients, found->second);
}

Variable Tape::output(const PlannedLayer& layer, const std::vector<Variable>& inputs, Slot value, Backward backward)
{
    const auto isTrained = [&](const auto& tensor) { return static_cast<bool>(gradient(layer, tensor.first)); };
    if (std::ranges::none_of(inputs, &Variable::needsGradient) && std::ranges::none_of(layer.tensors, isTrained))
        return {.value = value};
    return watch(layer, value, std::move(backward));
}

Variable Tape::watch(const PlannedLayer& layer, Slot value, Backward backward)
{
    std::int64_t reach = m_nodes.empty() ? 0 : m_nodes.back().reach;
    for (const auto& [role, index] : layer.tensors) {
        if (const View part = m_parameters->part(m_parameters->all(), index); gradient(layer, role))
            reach = std::max(reach, part.offset + aligned(part.size));
    }
    m_nodes.push_back({.layer = &layer, .backward = std::move(backward), .reach = reach});
    return {.value = value, .node = static_cast<int>(m_nodes.size()) - 1};
}

void Tape::passBack(const Variable& to, Slot gradient)
{
    if (!to.needsGradient())
        return;
    Slot& total = m_nodes[to.node].gradient;
    if (!total) {
        total = gradient;
        return;
    }
    const Slot sum = inPlaceOf(gradient);
    add(&Backend::combine, 1.0F, total, 1.0F, gradient, sum);
    total = sum;
}

Slot Tape::remade(const Variable& variable)
{
    if (!variable.origin)
        return variable.value;
    const auto& [rectify, table, input] = *variable.origin;
    const Slot value = inPlaceOf(input);
    add(&Backend::normalise, rectify, table, input, value);
    return value;
}

void Tape::sumOverReplicas(Slot values)
{
    if (m_share.samples == 0)
        addEvenIfIdle(&Backend::fill, 0.0F, values);
    addEvenIfIdle([replicas = m_recipe->replicas](Backend&, View view) { replicas->sum(view); }, values);
}

void Tape::onCommit(std::function<void()> addInstructions)
{
    m_commits.push_back(std::move(addInstructions));
}

void Tape::sendFinishedGradients()
{
    // A few large sums: each costs a round trip, and only those before the last overlap the backward pass.
    constexpr std::int64_t buckets = 8;
    constexpr std::int64_t largestBucket = 4 << 20;
    const View all = *m_recipe->gradients;
    const std::int64_t finishedFrom = m_nodes.empty() ? 0 : m_nodes.back().reach;
    const View finished = all.slice(finishedFrom, m_sentFrom - finishedFrom);
    if (!finished || (finishedFrom > 0 && finished.size < std::min(all.size / buckets, largestBucket)))
        return;
    addEvenIfIdle([replicas = m_recipe->replicas, finished](Backend&) { replicas->beginSum(finished); });
    m_sentFrom = finishedFrom;
}

void Tape::addBackwardPass(const Variable& scores, Slot gradient)
{
    // Every layer adds to its tensors' gradients, which sums those of a shared one.
    if (m_recipe->gradients)
        addEvenIfIdle(&Backend::fill, 0.0F, *m_recipe->gradients);
    if (m_recipe->replicas)
        add(&Backend::combine, m_share.weight(), gradient, 0.0F, gradient, gradient);
    passBack(scores, gradient);
    while (!m_nodes.empty()) {
        attributeTo(m_nodes.back().layer);
        m_nodes.back().backward(m_nodes.back().gradient);
        m_nodes.pop_back();
        attributeTo(nullptr);
        if (m_recipe->replicas)
            sendFinishedGradients();
    }
    if (m_recipe->replicas)
        addEvenIfIdle([replicas = m_recipe->replicas](Backend&) { replicas->finishSums(); });
}

void Tape::addCommit()
{
    setIdle(false);
    for (const std::function<void()>& addInstructions : std::exchange(m_commits, {}))
        addInstructions();
}

} // namespace strata
