#include "autograd/Tape.h"

#include <algorithm>
#include <utility>

namespace strata {

Tape::Tape(const Options& options) : m_options(options), m_sentFrom(options.gradients.value_or(View()).size)
{
    setIdle(options.share.samples == 0);
}

bool Tape::mayFuse(std::string_view name)
{
    if (m_options.fusions)
        ++m_fusionsMade[std::string(name)];
    return m_options.fusions;
}

Slot Tape::arrayFor(const Shape& shape)
{
    return shape.size() > 2 ? activations(elementCount(shape)) : array(elementCount(shape));
}

Variable Tape::result(const std::vector<Variable>& inputs, Slot value, Shape shape, Backward backward)
{
    Variable output{.value = value, .shape = std::move(shape)};
    if (std::ranges::none_of(inputs, &Variable::needsGradient))
        return output;
    output = watch(output, std::move(backward));
    std::int64_t& reach = m_operations.back().reach;
    for (const Variable& input : inputs)
        reach = std::max(reach, input.accumulator.offset + aligned(input.accumulator.size));
    return output;
}

Variable Tape::watch(const Variable& variable, Backward backward)
{
    const std::int64_t reach = m_operations.empty() ? 0 : m_operations.back().reach;
    m_operations.push_back({.backward = std::move(backward), .label = label(), .reach = reach});
    return {.value = variable.value, .shape = variable.shape, .operation = static_cast<int>(m_operations.size()) - 1};
}

void Tape::passBack(const Variable& to, Slot gradient)
{
    if (to.accumulator)
        add(&Backend::combine, 1.0F, to.accumulator, 1.0F, gradient, to.accumulator);
    if (to.operation < 0)
        return;
    Operation& source = m_operations[to.operation];
    source.ownsGradient = static_cast<bool>(source.gradient);
    if (!source.gradient) {
        source.gradient = gradient;
        return;
    }
    const Slot sum = inPlaceOf(gradient);
    addInAnyPrecision(&Backend::combine, 1.0F, source.gradient, 1.0F, gradient, sum);
    source.gradient = sum;
}

Slot Tape::accumulatorOf(const Variable& variable)
{
    if (variable.operation < 0)
        return variable.accumulator;
    Operation& source = m_operations[variable.operation];
    if (!source.gradient || !source.ownsGradient)
        passBack(variable, zeros(variable.size()));
    source.ownsGradient = true;
    return source.gradient;
}

Slot Tape::takeGradient(const Variable& of, Slot inUse)
{
    if (of.operation < 0)
        return {};
    Slot& sum = m_operations[of.operation].gradient;
    return sum && !sum.sharesArrayWith(inUse) && mayFuse("add-into-gradient") ? std::exchange(sum, {}) : Slot();
}

Slot Tape::recomputed(const Variable& variable)
{
    if (Variable::Remake* remake = variable.remake.get())
        return remake->made ? remake->made : remake->made = remake->make();
    if (!variable.origin)
        return variable.value;
    const FusedInputOf<Slot>& origin = *variable.origin;
    const Slot value = inPlaceOf(origin.values);
    addInAnyPrecision(&Backend::normalise, origin.rectify, origin.table, origin.values, value);
    return value;
}

void Tape::offerRemake(Variable& variable, std::function<Slot()> make)
{
    if (m_options.thrifty && m_options.gradients && mayFuse("remake"))
        variable.remake = std::make_shared<Variable::Remake>(Variable::Remake{std::move(make)});
}

void Tape::sumOverReplicas(Slot values)
{
    if (share().samples == 0)
        addEvenIfIdle(&Backend::fill, 0.0F, values);
    addEvenIfIdle([replicas = m_options.replicas](Backend&, View view) { replicas->sum(view); }, values);
}

void Tape::onCommit(std::function<void()> addInstructions)
{
    m_commits.push_back(std::move(addInstructions));
}

void Tape::sendFinishedGradients()
{
    // The sums are few and large: each costs a round trip, and only those before the last overlap the backward pass.
    constexpr std::int64_t buckets = 8;
    constexpr std::int64_t largestBucket = 4 << 20;
    const View all = *m_options.gradients;
    const std::int64_t finishedFrom = m_operations.empty() ? 0 : m_operations.back().reach;
    const View finished = all.slice(finishedFrom, m_sentFrom - finishedFrom);
    if (!finished || (finishedFrom > 0 && finished.size < std::min(all.size / buckets, largestBucket)))
        return;
    addEvenIfIdle([replicas = m_options.replicas, finished](Backend&) { replicas->beginSum(finished); });
    m_sentFrom = finishedFrom;
}

void Tape::addBackwardPass(const Variable& output, Slot gradient)
{
    // Every operation adds to its weights' gradients, which sums those of a shared weight.
    if (m_options.gradients)
        addEvenIfIdle(&Backend::fill, 0.0F, *m_options.gradients);
    if (m_options.replicas)
        add(&Backend::combine, share().weight(), gradient, 0.0F, gradient, gradient);
    passBack(output, gradient);
    while (!m_operations.empty()) {
        const Operation& last = m_operations.back();
        setLabel(last.label);
        if (last.gradient)
            last.backward(last.gradient);
        m_operations.pop_back();
        setLabel(unlabelled);
        if (m_options.replicas)
            sendFinishedGradients();
    }
    if (m_options.replicas)
        addEvenIfIdle([replicas = m_options.replicas](Backend&) { replicas->finishSums(); });
}

void Tape::addCommit()
{
    setIdle(false);
    for (const std::function<void()>& addInstructions : std::exchange(m_commits, {}))
        addInstructions();
}

} // namespace strata
