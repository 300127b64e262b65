#pragma once

#include "graph/Model.h"

#include <string>
#include <vector>

namespace strata {

/// A layer whose probabilities become the model's output, with nothing after it that learns.
struct OutputActivation {
    std::string path;
    std::string type;
    /// This is the path of a later layer that it cannot trade places with, such as an average pool, if there is one.
    std::string obstacle;
};

/// All that follows from a Model, as a flat graph. The editor, the tables, the network and the exports are built from
/// this, so they agree.
struct Plan {
    Shape input;
    /// It is empty if a problem leaves it unknown.
    Shape output;
    /// Each node comes after those that it reads, so a container follows what it holds. The last gives the output.
    std::vector<PlannedLayer> nodes;
    /// These are the nodes of the layers that lie in no container.
    NodeList outermost;
    std::vector<PlannedTensor> tensors;
    Totals totals;
    /// The largest output of any layer has this many values for one sample.
    std::int64_t largestOutput = 0;
    /// There are several where branches end in one each.
    std::vector<OutputActivation> outputActivations;
    std::vector<Problem> problems;

    /// Returns modelInput for a model without layers.
    int outputNode() const { return static_cast<int>(nodes.size()) - 1; }
    /// `node` may be modelInput.
    const Shape& outputOf(int node) const { return node == modelInput ? input : nodes[node].output; }
    /// Returns null if no node has that path.
    const PlannedLayer* find(std::string_view path) const;
    /// Gives, for each node, the nodes that read it. One that reads it twice is there twice.
    std::vector<NodeList> readers() const;

    /// Throws the first problem as an InputError.
    void requireSound() const;
};

/// Lowers the model's blocks, repeats and branches to a graph. It is pure, allocates no tensors and never throws: what
/// is wrong is in Plan::problems.
Plan analyse(const Model& model);

/// Every use of the layer at `address`: one, or one for each copy of the blocks around it.
std::vector<const PlannedLayer*> usesOf(const Plan& plan, const LayerAddress& address);

} // namespace strata
