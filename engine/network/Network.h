#pragma once

#include "network/Parameters.h"
#include "network/Program.h"

namespace strata {

/// A Plan made executable on the backend that holds its parameters. Its activations lie in one planned arena.
class Network {
public:
    /// Called between operations. It may block or throw.
    using Interruption = std::function<void()>;

    /// For training, which leaves its gradients in `gradients`, laid out like Parameters::trainable().
    Network(const Parameters& parameters, Plan plan, View gradients, std::uint64_t seed);
    /// For evaluation, which keeps no activations.
    Network(const Parameters& parameters, Plan plan);

    const Plan& plan() const { return m_plan; }
    /// The bytes of activations for a batch of that size. Allocates nothing on the device.
    std::int64_t memoryFor(int samples);

    /// Returns the scores, which last until the next call of anything here. `step` decides what dropout drops.
    View forward(std::span<const float> inputs, std::int64_t step = 0, const Interruption& between = {});
    /// Where the loss puts its gradient, after forward() and before backward().
    View scoreGradient() const;
    void backward(const Interruption& between = {});
    /// Moves the running statistics. Until this, a step has changed nothing in the parameters.
    void commit();

private:
    /// A program for one batch size, and the points where its phases end.
    struct Compiled {
        Program program;
        Slot input, scores, scoreGradient;
        int forwardEnd = 0;
        int backwardEnd = 0;
    };

    const Compiled& compiled(int samples);

    const Parameters* m_parameters;
    Plan m_plan;
    std::optional<View> m_gradients;
    std::map<int, Compiled> m_bySamples;
    const Compiled* m_current = nullptr;
    std::unique_ptr<Buffer> m_arena;
    Program::Replay m_replay;
};

} // namespace strata
