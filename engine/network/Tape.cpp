#include "network/Tape.h"

#include <algorithm>
#include <utility>

namespace strata {

Tape::Tape(const Parameters& parameters, std::optional<View> gradients, int samples)
    : m_parameters(&parameters), m_gradients(gradients), m_samples(samples)
{
}

Slot Tape::tensor(const PlannedLayer& layer, std::string_view role) const
{
    const auto found = layer.tensors.find(role);
    return found == layer.tensors.end() ? View() : m_parameters->part(m_parameters->all(), found->second);
}

Slot Tape::gradient(const PlannedLayer& layer, std::string_view role) const
{
    const auto found = layer.tensors.find(role);
    if (!m_gradients || found == layer.tensors.end() ||
        m_parameters->tensors()[found->second].kind != TensorKind::Trainable)
        return {};
    return m_parameters->part(*m_gradients, found->second);
}

Variable Tape::output(const PlannedLayer& layer, const std::vector<Variable>& inputs, Slot value, Backward backward)
{
    const auto isTrained = [&](const auto& tensor) { return static_cast<bool>(gradient(layer, tensor.first)); };
    if (std::ranges::none_of(inputs, &Variable::needsGradient) && std::ranges::none_of(layer.tensors, isTrained))
        return {.value = value};
    m_nodes.push_back({.backward = std::move(backward)});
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

void Tape::onCommit(std::function<void()> addInstructions)
{
    m_commits.push_back(std::move(addInstructions));
}

void Tape::addBackwardPass(const Variable& scores, Slot gradient)
{
    // Every layer adds to its tensors' gradients, which sums those of a shared one.
    add(&Backend::fill, 0.0F, *m_gradients);
    passBack(scores, gradient);
    for (; !m_nodes.empty(); m_nodes.pop_back())
        m_nodes.back().backward(m_nodes.back().gradient);
}

void Tape::addCommit()
{
    for (const std::function<void()>& addInstructions : std::exchange(m_commits, {}))
        addInstructions();
}

} // namespace strata
