#pragma once

#include "network/Parameters.h"
#include "network/Program.h"

namespace strata {

/// A layer's output for the whole batch.
struct Variable {
    Slot value;
    /// -1 where nothing trainable comes before it, so that it needs no gradient.
    int node = -1;
    /// Set for a value that is cheaper to work out again than to keep. Adds the instructions, and returns the copy.
    std::function<Slot()> remake;

    bool needsGradient() const { return node >= 0; }
    /// The value, for a backward pass that reads it.
    Slot again() const { return remake ? remake() : value; }
};

/// A Program for one batch size, as the layers write it. Each adds its forward pass at once and leaves a function
/// that adds its backward pass; these are called last to first.
class Tape : public Program {
public:
    using Backward = std::function<void(Slot outputGradient)>;

    /// `gradients` is laid out like Parameters::trainable(). With none, the tape is for evaluation.
    Tape(const Parameters& parameters, std::optional<View> gradients, int samples);

    int samples() const { return m_samples; }
    bool isTraining() const { return m_gradients.has_value(); }

    /// An array for the whole batch.
    Slot batchOf(const Shape& sample) { return array(m_samples * elementCount(sample)); }
    /// Empty if the layer has no such tensor.
    Slot tensor(const PlannedLayer& layer, std::string_view role) const;
    /// Empty, too, if that tensor is not trained.
    Slot gradient(const PlannedLayer& layer, std::string_view role) const;

    /// Ends a layer. `backward` is dropped if neither the layer nor any of its inputs has a use for it.
    Variable output(const PlannedLayer& layer, const std::vector<Variable>& inputs, Slot value, Backward backward);
    /// The gradients that a variable's readers pass back are summed.
    void passBack(const Variable& to, Slot gradient);
    /// Adds instructions that change the model. They come last, so that a step can be given up until then.
    void onCommit(std::function<void()> addInstructions);

    void addBackwardPass(const Variable& scores, Slot gradient);
    void addCommit();

private:
    struct Node {
        Backward backward;
        Slot gradient;
    };

    const Parameters* m_parameters;
    std::optional<View> m_gradients;
    int m_samples;
    std::vector<Node> m_nodes;
    std::vector<std::function<void()>> m_commits;
};

} // namespace strata
