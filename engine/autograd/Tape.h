#pragma once

#include "autograd/Share.h"
#include "autograd/Variable.h"

#include <string>

namespace strata {

/// A Program that can be differentiated. An operation adds its forward instructions at once, and leaves a function that
/// adds its backward ones. Those functions are called from the last to the first.
class Tape : public Program {
public:
    using Backward = std::function<void(Slot outputGradient)>;

    struct Options {
        /// For an empty share, the tape records only the sums over replicas and the commit.
        Share share;
        /// The buffer in which all the weights' accumulators lie, if any is trained.
        std::optional<View> gradients;
        /// With replicas, batch statistics and gradients are those of the whole batch.
        Collective* replicas = nullptr;
        bool fusions = true;
        /// Values that are large and fairly cheap are made again for the backward pass, rather than kept.
        bool thrifty = false;
        /// See Backend::needsSpares().
        bool spares = true;
    };

    explicit Tape(const Options& options);

    const Options& options() const { return m_options; }
    const Share& share() const { return m_options.share; }
    /// Arrays are sized for this many samples, which is never 0.
    int samples() const { return std::max(share().samples, 1); }

    /// Whether to make a fusion that fits. It is counted if the answer is yes.
    bool mayFuse(std::string_view name);
    const std::map<std::string, int>& fusionsMade() const { return m_fusionsMade; }

    /// An array for a result of that shape. Only one with positions is large enough to gain from bf16.
    Slot arrayFor(const Shape& shape);
    /// Room for a fused operation to work in, on a device that needs it.
    Slot spare(std::int64_t size) { return m_options.spares ? array(size) : Slot(); }

    /// Ends an operation. `backward` is dropped if none of the inputs needs a gradient.
    Variable result(const std::vector<Variable>& inputs, Slot value, Shape shape, Backward backward);
    /// The same value, with a gradient that is wanted for its own sake and goes to `backward`.
    Variable watch(const Variable& variable, Backward backward);

    /// The gradients that a variable's readers pass back are summed.
    void passBack(const Variable& to, Slot gradient);
    /// The sum so far, for an instruction that adds to it in place. It is empty if the variable needs no gradient.
    Slot accumulatorOf(const Variable& variable);
    /// Takes away what has been passed back so far, for a reader that adds it to its own gradient in the same pass. It
    /// gives nothing if there is none, or if it is `inUse`.
    Slot takeGradient(const Variable& of, Slot inUse = {});

    /// The value, made from its origin if it has one, so that it need not be kept until now.
    Slot recomputed(const Variable& variable);
    /// On a thrifty tape, recomputed() gives what `make` records, and the value itself need not be kept.
    void offerRemake(Variable& variable, std::function<Slot()> make);
    /// Sums in place. The tape must have replicas.
    void sumOverReplicas(Slot values);
    /// Adds instructions that change the model. They come last, so that a step can be given up until then.
    void onCommit(std::function<void()> addInstructions);

    void addBackwardPass(const Variable& output, Slot gradient);
    void addCommit();

private:
    struct Operation {
        Backward backward;
        int label = unlabelled;
        /// This operation and those before it write to no weight's gradient beyond this offset.
        std::int64_t reach = 0;
        Slot gradient;
        /// The gradient may be changed in place, as no other operation has been given the same array.
        bool ownsGradient = false;
    };

    /// Begins to sum the weights' gradients that the remaining operations will not touch, if they are enough.
    void sendFinishedGradients();

    Options m_options;
    std::vector<Operation> m_operations;
    std::vector<std::function<void()>> m_commits;
    std::map<std::string, int> m_fusionsMade;
    /// The gradients from here on are being summed over the replicas.
    std::int64_t m_sentFrom;
};

} // namespace strata
