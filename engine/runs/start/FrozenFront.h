#pragma once

#include "data/Dataset.h"
#include "data/FeatureCache.h"
#include "graph/FineTuning.h"
#include "network/Network.h"

#include <utility>

namespace strata {

class Trainer;

/// Where a run of this experiment keeps the outputs of a frozen front, on data with so many samples. It goes by the
/// settings alone, and never by the free memory, so that a resumed run computes as it did before.
std::optional<FrontAndRest> cachedFrontOf(const Experiment& experiment, std::int64_t trained, std::int64_t scored);

/// Runs the frozen layers at a model's start once for each view of a sample. What it has computed stays for the
/// process's next run with the same front, such as the next of a sweep.
class FrozenFront {
public:
    /// Returns null where nothing can be kept. Otherwise the trainer goes on with the rest of the model alone.
    /// `poll` is called between samples, and may block or throw.
    static std::unique_ptr<FrozenFront> separate(const Experiment& experiment, const Dataset& dataset, Trainer& trainer,
                                                 std::function<void()> poll);

    FrozenFront(const Experiment& experiment, const FrontAndRest& parts, const Dataset& dataset, Trainer& trainer,
                std::function<void()> poll);

    /// Its model is the rest, whose inputs dataset() gives.
    const Experiment& experiment() const { return m_experiment; }
    const Dataset& dataset() const { return m_dataset; }

    /// The running time that the front has taken since the last call.
    double takeSeconds() { return std::exchange(m_secondsUntold, 0); }
    /// What it will still take, if so many more samples are trained on.
    double secondsLeft(std::int64_t samples) const;

private:
    Features extract(std::span<const float> input);

    Experiment m_experiment;
    const Parameters& m_weights;
    Network m_network;
    std::function<void()> m_poll;
    /// It is a hash of all that decides the features, but for the input.
    std::uint64_t m_identity;
    /// The bytes that may be kept.
    std::int64_t m_room;
    Dataset m_dataset;
    std::int64_t m_extracted = 0;
    double m_seconds = 0;
    double m_secondsUntold = 0;
};

} // namespace strata
