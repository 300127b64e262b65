#pragma once

#include "autograd/Share.h"
#include "core/Batch.h"
#include "experiment/Training.h"
#include "network/Parameters.h"
#include "training/StepProfile.h"
#include "training/TensorStatistics.h"

#include <functional>
#include <memory>
#include <optional>

namespace strata {

/// Of one batch, before its update.
struct StepResult {
    /// The mean over samples, without the penalty. If it is not finite, nothing was updated.
    double loss = 0;
    /// For the two cross-entropies.
    std::optional<double> accuracy;
    /// The L2 penalty, where a layer has one.
    std::optional<double> penalty;
    double learningRate = 0;
    /// With replicas, those of all shares, as for the loss and the accuracy.
    int samples = 0;
};

/// Takes training steps. It knows no thread, file or window.
class Trainer {
public:
    /// Starts from fresh weights. Before it allocates anything, it throws InputError for a problem of the plan or the
    /// settings, and for a run that would not fit in the device's memory when so many replicas share each batch.
    Trainer(Backend& backend, const Plan& plan, const Training& training, const RunLength& length, int replicas = 1);
    ~Trainer();

    /// Loads weights by name, into the average too.
    WeightMatch startFrom(const Tensors& stored);

    /// `betweenLayers` may block, to pause. If it throws, to stop, the step is as if it had never begun.
    StepResult step(const Batch& batch, const std::function<void()>& betweenLayers = {});
    std::int64_t stepsDone() const;
    /// The next step's.
    double learningRate() const;
    /// What the schedule gives for the next step. That step's rate is this times the factor, which starts at 1.
    double scheduledRate() const;
    void setRateFactor(double factor);
    /// Call after each epoch's validation, or with the epoch's training loss where nothing validates.
    /// The `plateau` schedule goes by it.
    void observeEpochLoss(double loss);

    /// From now on it steps only together with the other replicas, which hold the same state.
    void join(Collective& replicas);
    /// One step of all replicas, of which this one has `batch`. They cannot give it up halfway.
    StepResult step(const Batch& batch, Share share, double learningRate, const std::function<void()>& betweenLayers);

    /// From now on it trains `rest` alone, on the outputs of `front`. The two are the parts of its model, and plan()
    /// and weights() become the rest's. Its state and its statistics still hold the front's weights, which it returns.
    const Parameters& separate(const Plan& front, const Plan& rest);

    const Plan& plan() const;
    Parameters& weights();
    /// Null without `weight_average`.
    Parameters* averagedWeights();
    std::vector<TensorStatistics> statistics();
    /// One tensor, by its index in weights().tensors().
    std::vector<float> valuesOf(int tensor);
    /// Of the last step, with the L2 penalty and before clipping. Empty for a tensor that is not trained, and until
    /// this Trainer has taken a step.
    std::vector<float> gradientOf(int tensor);

    /// The next step that updates the weights is timed layer by layer, and gives the same bits as without.
    void profileNextStep();
    /// That step's profile, once.
    std::optional<StepProfile> takeProfile();

    /// All that the next step depends on. Weights have their own names; the others start with `averagePrefix`,
    /// "optimizer/" or "schedule/", and no weight's name has a slash.
    LentTensors lendState();
    Tensors saveState() { return lendState().copy(); }
    void restoreState(const Tensors& state, std::int64_t stepsDone);

    static constexpr const char* averagePrefix = "average/";

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace strata
