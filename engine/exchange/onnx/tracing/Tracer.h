#pragma once

#include "exchange/onnx/file/Array.h"
#include "exchange/onnx/tracing/Stack.h"
#include "exchange/onnx/tracing/View.h"

namespace strata::onnx {

/// x · scale + shift. Both have one number, or both have one for each channel.
struct Affine {
    std::vector<double> scale{1};
    std::vector<double> shift{0};

    /// Whether it has these two numbers for every channel, but for rounding.
    bool is(double factor, double offset) const;
    Affine then(const Affine& next) const;
};

/// A value of the graph that depends on the model's input.
struct Flow {
    int step = 0;
    View view;
    /// Nothing else reads the step, so its weights may still be changed.
    bool exclusive = true;
    /// Arithmetic that is no layer yet, as it may turn out to be part of an activation.
    Affine pending;
    /// Zeros around each axis, which wait for a window to take them as its padding. Usually empty.
    std::vector<Padding> padding;
};

/// One way to read the graph's input as a sample.
struct InputLayout {
    Shape shape;
    std::int64_t batch = 1;
    View view;
};

/// Goes through a graph's nodes in order. The functions of Operators.h turn each into steps, with the help of this.
class Tracer {
public:
    /// The graph has one input and one output.
    Tracer(const Graph& graph, const InputLayout& input);

    /// Throws InputError, which starts with the node and its operator.
    Stack run();
    /// How many nodes run() got through.
    std::size_t progress() const { return m_progress; }

    const Node& node() const { return m_graph.nodes[m_progress]; }
    std::int64_t batch() const { return m_batch; }
    std::int64_t opset() const { return m_graph.opset; }
    Steps& steps() { return m_steps; }
    Shape shapeOf(const Flow& x) { return m_steps[x.step].output; }
    int channelsOf(const Flow& x) { return m_steps[x.step].output.back(); }

    // The node's inputs, by their position.

    bool has(std::size_t input) const { return input < node().inputs.size() && !node().inputs[input].empty(); }
    bool isFlow(std::size_t input) const { return has(input) && m_flows.contains(node().inputs[input]); }
    Array constant(std::size_t input);
    /// Empty if it is left out.
    Dims integers(std::size_t input) { return has(input) ? constant(input).integers() : Dims(); }
    /// With nothing pending and no padding.
    Flow flow(std::size_t input) { return settled(pendingFlow(input)); }
    Flow pendingFlow(std::size_t input) const;
    Flow paddedFlow(std::size_t input) const;

    /// Whether a node with that operator reads this node's first output.
    bool feeds(const std::string& op) const;
    void give(Flow y, std::size_t output = 0);

    /// Adds a layer that leaves the view as it is.
    Flow through(const Flow& x, const Settings& settings, Tensors tensors = {}, std::string origin = {});
    /// Folds the arithmetic into the last layer's weights where it can, and else leaves it pending.
    Flow scaled(Flow x, const Affine& affine);
    /// Makes a layer of what is pending.
    Flow settled(Flow x);

private:
    void visit();
    Stack finish();

    const Graph& m_graph;
    std::int64_t m_batch;
    Steps m_steps;
    std::size_t m_progress = 0;
    std::map<std::string, Flow> m_flows;
    std::map<std::string, Array> m_constants;
    /// The operators that read each value, of the nodes that the output needs.
    std::map<std::string, std::vector<std::string>> m_readers;
    /// How many more values constants may take.
    std::int64_t m_room;
};

} // namespace strata::onnx
