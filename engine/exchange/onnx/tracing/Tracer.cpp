#include "exchange/onnx/tracing/Tracer.h"

#include "core/Machine.h"
#include "data/formats/Unicode.h"
#include "exchange/onnx/folding/Folding.h"
#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Broadcasting.h"

#include <algorithm>
#include <ranges>

namespace strata::onnx {
namespace {

const Operators& allOperators()
{
    static const Operators all = [] {
        Operators operators;
        for (const auto family : {activationOperators, arithmeticOperators, compositeOperators, controlOperators,
                                  normOperators, productOperators, rearrangingOperators, recurrentOperators,
                                  reducingOperators, resizingOperators, selectingOperators, windowOperators})
            operators.merge(family());
        return operators;
    }();
    return all;
}

} // namespace

Tracer::Tracer(const Graph& graph, const InputLayout& input)
    : steps(input.shape), m_graph(graph), m_room(availableMemory() / 8), m_turns(100'000 + 50 * std::ssize(graph.nodes))
{
    static const Node output;
    m_values[graph.inputs.front().name] = input.flow;
    m_readers[graph.outputs.front().name].push_back(&output);
    for (const Node& node : graph.nodes | std::views::reverse) {
        if (std::ranges::any_of(node.outputs, [&](const std::string& name) { return m_readers.contains(name); }))
            noteReads(node, node);
    }
}

/// A body reads values from around it without naming them as its inputs.
void Tracer::noteReads(const Node& reader, const Node& node)
{
    for (const std::string& name : node.inputs) {
        if (!name.empty())
            m_readers[name].push_back(&reader);
    }
    for (const auto& [key, value] : node.attributes) {
        if (const auto* body = std::get_if<std::shared_ptr<Graph>>(&value)) {
            for (const Node& inner : (*body)->nodes)
                noteReads(reader, inner);
            for (const Port& output : (*body)->outputs)
                m_readers[output.name].push_back(&reader);
        }
    }
}

Flow Tracer::run()
{
    for (; m_progress < m_graph.nodes.size(); ++m_progress) {
        const Node& node = m_graph.nodes[m_progress];
        const auto needed = std::ranges::find_if(node.outputs, [&](auto& name) { return m_readers.contains(name); });
        if (needed == node.outputs.end())
            continue;
        try {
            steps.enter(node);
            visit(node);
        } catch (const InputError& error) {
            const std::string op = data::inQuotes(node.op);
            throw InputError("node {} ({}): {}", data::inQuotes(node.name.empty() ? *needed : node.name),
                             op.substr(1, op.size() - 2), error.what());
        }
    }
    const std::string& name = m_graph.outputs.front().name;
    const Operand& output = m_values[name];
    if (output.constant && !output.constant->values.empty())
        return constantFlow(steps, *output.constant, 0);
    if (!output.flow)
        throw InputError("output {}: It is not the output of a layer.", data::inQuotes(name));
    return *output.flow;
}

void Tracer::visit(const Node& node)
{
    Operands inputs(node.inputs.size());
    std::ranges::transform(node.inputs, inputs.begin(), [&](const std::string& name) { return valueOf(name); });
    Operands outputs = apply(node, std::move(inputs));
    for (std::size_t at = 0; at < std::min(outputs.size(), node.outputs.size()); ++at) {
        spend(outputs[at].constant ? std::ssize(outputs[at].constant->values) : 0);
        m_values[node.outputs[at]] = std::move(outputs[at]);
    }
}

Operands Tracer::apply(const Node& node, Operands inputs)
{
    spend(0);
    Call call{.tracer = *this, .steps = steps, .node = node, .inputs = std::move(inputs)};
    if (std::ranges::none_of(call.inputs, [](const Operand& input) { return input.flow.has_value(); })) {
        if (std::optional<Array> result = folded(call))
            return {std::move(*result)};
    }
    const auto known = allOperators().find(node.op);
    if (known == allOperators().end())
        throw InputError("Strata has no layer for this operator.");
    Operand first = known->second(call);
    call.furtherOutputs.insert(call.furtherOutputs.begin(), std::move(first));
    return std::move(call.furtherOutputs);
}

Operands Tracer::runBody(const Graph& body, const Operands& inputs)
{
    spend(0);
    if (inputs.size() != body.inputs.size() || body.outputs.empty())
        throw InputError("Its body does not have the inputs and outputs that it needs.");
    for (std::size_t at = 0; at < inputs.size(); ++at)
        m_values[body.inputs[at].name] = inputs[at];
    for (const auto& [name, stored] : body.initializers)
        m_values[name] = load(body, name);
    for (const Node& node : body.nodes)
        visit(node);
    Operands outputs(body.outputs.size());
    std::ranges::transform(body.outputs, outputs.begin(), [&](const Port& port) { return valueOf(port.name); });
    return outputs;
}

Operand Tracer::valueOf(const std::string& name)
{
    if (name.empty())
        return {};
    if (const auto known = m_values.find(name); known != m_values.end())
        return known->second;
    if (!m_graph.initializers.contains(name))
        throw InputError("Its input {} is no constant, nor an output of an earlier node that Strata can give.",
                         data::inQuotes(name));
    return load(m_graph, name);
}

Array Tracer::load(const Graph& graph, const std::string& name)
{
    const StoredTensor& stored = graph.initializers.at(name);
    spend(std::ssize(stored.bytes) / 4);
    Array array = decoded(stored);
    array.origin = name;
    array.learned = !array.whole && array.values.size() > 1 && !graph.literals.contains(name);
    return array;
}

void Tracer::spend(std::int64_t values)
{
    m_room -= values;
    if (m_room < 0)
        throw InputError("The model needs more memory than this machine has free.");
    if (--m_turns < 0)
        throw InputError("It goes on for longer than any model needs.");
}

bool Tracer::leadsOnlyTo(const Node& node, const std::string& op) const
{
    static const std::set<std::string> passing{"Transpose", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity"};
    std::set<const Node*> seen;
    for (std::vector pending{&node}; !pending.empty();) {
        const std::vector<std::string>& outputs = pending.back()->outputs;
        pending.pop_back();
        const auto readers = outputs.empty() ? m_readers.end() : m_readers.find(outputs.front());
        if (readers == m_readers.end())
            return false;
        for (const Node* reader : readers->second) {
            if (reader->op == op || reader->op == "Shape" || !seen.insert(reader).second)
                continue;
            if (!passing.contains(reader->op))
                return false;
            pending.push_back(reader);
        }
    }
    return true;
}

} // namespace strata::onnx
