#pragma once

#include "graph/Plan.h"
#include "layers/LayerCall.h"
#include "network/Recipe.h"

namespace strata {

/// Prepares the call of a node's layer on these inputs, and labels the instructions that follow with that node.
using CallOf = std::function<LayerCall(int node, std::vector<Variable> inputs)>;

/// One node of a Plan, or several that fusions compute in a faster way, which changes results only by rounding.
struct FusedNodes {
    /// There are none for a node on its own.
    std::vector<std::string_view> fusions;
    /// It reads the outputs of these nodes, and gives that of the other.
    NodeList inputs;
    int output = 0;
    std::function<Variable(const CallOf& callOf, const std::vector<Variable>& inputs)> record;
};

/// Covers the plan's nodes, in an order in which they can run. The fusions "remake-norm", "remake" and
/// "add-into-gradient" belong to the backward pass, and are made in autograd/.
std::vector<FusedNodes> fuse(const Plan& plan, const Recipe& recipe);

} // namespace strata
