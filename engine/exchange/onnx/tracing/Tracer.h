#pragma once

#include "exchange/onnx/tracing/Call.h"

namespace strata::onnx {

/// One way to read the graph's input as a sample.
struct InputLayout {
    Shape shape;
    Flow flow;

    bool operator==(const InputLayout&) const = default;
};

/// Goes through a graph's nodes in order. It works out those on constants, and has the others turned into steps.
class Tracer {
public:
    /// The graph has one input and one output.
    Tracer(const Graph& graph, const InputLayout& input);

    /// Gives the graph's output. Throws InputError, which starts with the node and its operator.
    Flow run();
    /// How many nodes run() got through.
    std::size_t progress() const { return m_progress; }

    /// Gives the node's outputs, or as many of the first as Strata can. Throws InputError with the cause alone.
    Operands apply(const Node& node, Operands inputs);
    /// Does so for the body of an If or a Loop.
    Operands runBody(const Graph& body, const Operands& inputs);

    std::int64_t opset() const { return m_graph.opset; }
    /// Whether the node's output, apart from being reshaped or transposed, goes only into `op`. An empty `op` stands
    /// for the graph's output.
    bool leadsOnlyTo(const Node& node, const std::string& op) const;

    Steps steps;
    /// Whole sentences on what was dropped or assumed.
    std::vector<std::string> notes;

private:
    void noteReads(const Node& reader, const Node& node);
    void visit(const Node& node);
    Operand valueOf(const std::string& name);
    Array load(const Graph& graph, const std::string& name);
    void spend(std::int64_t values);

    const Graph& m_graph;
    std::size_t m_progress = 0;
    std::map<std::string, Operand> m_values;
    /// Of each value, the nodes that read it and that the output needs.
    std::map<std::string, std::vector<const Node*>> m_readers;
    /// How many more values constants may take.
    std::int64_t m_room;
    /// How many more operators may be applied, so that a loop ends.
    std::int64_t m_turns;
};

} // namespace strata::onnx
