#pragma once

#include "core/Batch.h"
#include "experiment/Training.h"
#include "network/Parameters.h"

#include <functional>
#include <set>

namespace strata {

/// The running means and variances that training moves, within one set of weights. Those of a frozen batch norm are
/// not among them, nor those of one that gets a single value for each channel from a whole batch.
class NormStatistics {
public:
    /// `weights` must outlive it.
    NormStatistics(Parameters& weights, const Plan& plan, int batchSize);

    bool empty() const { return m_tensors.empty(); }
    /// The fewest values that one sample gives to a channel of any of these batch norms.
    std::int64_t fewestPositions() const { return m_fewestPositions; }

    Tensors download() const;
    /// Takes its own tensors from `statistics`, which must hold them all.
    void upload(const Tensors& statistics) const;
    /// While `work` runs, the weights hold `statistics`. Then they hold their own again, even if it throws.
    void substitute(const Tensors& statistics, const std::function<void()>& work) const;

    /// The mean of the batches' own statistics, weighted by their samples, without dropout. Empty if `next` gives no
    /// batch that has any. It leaves the weights as they were. `betweenLayers` may block or throw.
    Tensors measure(const Model& model, const Training& training, const std::function<const Batch*()>& next,
                    const std::function<void()>& betweenLayers = {}) const;

private:
    Parameters* m_weights;
    /// Indexes into Parameters::tensors().
    std::set<int> m_tensors;
    std::int64_t m_fewestPositions = INT64_MAX;
    bool m_areShared = false;
};

} // namespace strata
