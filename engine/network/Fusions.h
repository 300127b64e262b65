#pragma once

#include "graph/Plan.h"
#include "layers/LayerCall.h"
#include "network/Recipe.h"

namespace strata {

/// Prepares the call of a node's layer on these inputs, and labels the instructions that follow with that node.
using CallOf = std::function<LayerCall(int node, std::vector<Variable> inputs)>;

/// One node of a Plan, or several that a fusion computes in a faster way, which changes results only by rounding.
struct FusedNodes {
    /// It is empty for a node on its own.
    std::string_view fusion;
    NodeList nodes;
    /// Values are numbered like the nodes that give them. Partial sums have the numbers after those.
    std::vector<int> inputs;
    int output = 0;
    Variable (*record)(const CallOf& callOf, const NodeList& nodes, const std::vector<Variable>& inputs) = nullptr;
};

/// Covers the plan's nodes, in an order in which they can run. The fusions "remake-norm" and "add-into-norm" belong to
/// the backward pass, and are made in autograd/Normalisation.cpp.
std::vector<FusedNodes> fuse(const Plan& plan, const Recipe& recipe);

} // namespace strata
