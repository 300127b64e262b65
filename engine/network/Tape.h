#pragma once

#include "network/Parameters.h"
#include "network/Program.h"
#include "network/Recipe.h"
#include "network/Share.h"

namespace strata {

/// A layer's output for the whole batch.
struct Variable {
    /// What a batch norm made it from.
    struct Origin {
        Rectify rectify = Rectify::No;
        Slot table;
        Slot input;
    };

    /// Empty where it is left to a convolution to make it from its origin.
    Slot value;
    /// -1 where nothing trainable comes before it, so that it needs no gradient.
    int node = -1;
    /// Set for a value that is cheaper to work out again than to keep.
    std::optional<Origin> origin;

    bool needsGradient() const { return node >= 0; }
};

/// A Program for one share of a batch, as the layers write it. Each adds its forward pass at once and leaves a function
/// that adds its backward pass; these are called last to first.
class Tape : public Program {
public:
    using Backward = std::function<void(Slot outputGradient)>;

    /// For an empty share it records only the sums over replicas, and the commit.
    Tape(const Parameters& parameters, const Recipe& recipe, Share share);

    const Recipe& recipe() const { return *m_recipe; }
    const Share& share() const { return m_share; }
    /// What arrays are sized for, which is never 0.
    int samples() const { return std::max(m_share.samples, 1); }
    /// Asked where a rewrite fits, and counts it if the answer is yes.
    bool mayRewrite(std::string_view name);
    const std::map<std::string, int>& rewritesMade() const { return m_rewritesMade; }

    /// An array for the whole batch.
    Slot batchOf(const Shape& sample) { return array(samples() * elementCount(sample)); }
    /// Empty if the layer has no such tensor.
    Slot tensor(const PlannedLayer& layer, std::string_view role) const;
    /// Empty, too, if that tensor is not trained.
    Slot gradient(const PlannedLayer& layer, std::string_view role) const;

    /// Ends a layer. `backward` is dropped if neither the layer nor any of its inputs has a use for it.
    Variable output(const PlannedLayer& layer, const std::vector<Variable>& inputs, Slot value, Backward backward);
    /// A value whose gradient is wanted for its own sake, and goes to `backward`.
    Variable watch(const PlannedLayer& layer, Slot value, Backward backward);
    /// The gradients that a variable's readers pass back are summed.
    void passBack(const Variable& to, Slot gradient);
    /// May be empty.
    Slot gradientSoFar(const Variable& of) const { return m_nodes[of.node].gradient; }
    /// The same, for a reader that adds it to what it passes back.
    Slot takeGradient(const Variable& of) { return std::exchange(m_nodes[of.node].gradient, {}); }
    /// The value, made from its origin if it has one, so that it need not be kept until now.
    Slot remade(const Variable& variable);
    /// In place. Only for a recipe with replicas.
    void sumOverReplicas(Slot values);
    /// Adds instructions that change the model. They come last, so that a step can be given up until then.
    void onCommit(std::function<void()> addInstructions);

    void addBackwardPass(const Variable& scores, Slot gradient);
    void addCommit();

private:
    struct Node {
        const PlannedLayer* layer = nullptr;
        Backward backward;
        Slot gradient;
        /// This node and those before it write to no weight's gradient beyond this offset.
        std::int64_t reach = 0;
    };

    /// Begins to sum the weights' gradients that the nodes which are left will not touch, if they are enough.
    void sendFinishedGradients();

    const Parameters* m_parameters;
    const Recipe* m_recipe;
    Share m_share;
    std::vector<Node> m_nodes;
    std::vector<std::function<void()>> m_commits;
    std::map<std::string, int> m_rewritesMade;
    /// The gradients from here on are being summed over the replicas.
    std::int64_t m_sentFrom;
};

} // namespace strata
