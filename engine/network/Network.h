#pragma once

#include "network/LayerTime.h"
#include "network/Parameters.h"
#include "network/Recording.h"

namespace strata {

/// A Plan made executable on the backend that holds its parameters. Its activations lie in one planned arena,
/// in their Workspace.
class Network {
public:
    /// Called between operations. It may block or throw.
    using Interruption = std::function<void()>;

    Network(const Parameters& parameters, Plan plan, Recipe recipe = {});
    /// For training, which leaves its gradients in `gradients`, laid out like Parameters::trainable().
    Network(const Parameters& parameters, Plan plan, View gradients, std::uint64_t seed);

    const Plan& plan() const { return m_plan; }
    /// The bytes of activations for a batch of that size. Allocates nothing on the device.
    std::int64_t memoryFor(int samples);
    /// How often each fusion is made, by name.
    const std::map<std::string, int>& fusionsFor(int samples) { return recorded(Share::whole(samples)).fusions; }
    /// From now on it is one of several replicas, each of which makes the same calls for its own share.
    void join(Collective& replicas);

    /// Returns the scores, which last until the next pass on these parameters. `step` decides what dropout drops.
    View forward(std::span<const float> inputs, std::int64_t step = 0, const Interruption& between = {});
    View forward(std::span<const float> inputs, Share share, std::int64_t step, const Interruption& between);
    /// Where the loss puts the gradient of its mean over the share, after forward() and before backward().
    View scoreGradient() const;
    void backward(const Interruption& between = {});
    /// Moves the running statistics, with that momentum or else each layer's own. Until this, a step has
    /// changed nothing in the parameters.
    void commit(std::optional<float> momentum = {});

    /// Memory of the activations, which is free from commit() until the next forward().
    View idleArena() const { return m_replay.arena.front(); }

    /// A timed pass waits for the device after each operation.
    void setTimed(bool timed) { m_timed = timed; }
    /// If the last passes were timed, this lists the layers that did any work in them, in order.
    std::vector<LayerTime> layerTimes() const;

private:
    const Recording& recorded(Share share);
    void makeRoomFor(Share share);
    void run(int begin, int end, const Interruption& between);

    const Parameters* m_parameters;
    Plan m_plan;
    Recipe m_recipe;
    std::map<Share, Recording> m_byShare;
    const Recording* m_current = nullptr;
    Program::Replay m_replay;
    bool m_timed = false;
    std::vector<double> m_seconds;
};

/// The plan of `model` for an input of another shape. Throws InputError unless the same tensors fit it.
Plan planFor(const Shape& input, const Model& model, const Parameters& parameters);

} // namespace strata
