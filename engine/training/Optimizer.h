#pragma once

#include "experiment/Training.h"
#include "network/Parameters.h"

namespace strata {

/// Turns gradients into new weights: the L2 penalty, then clipping, then the update rule with its weight decay.
class Optimizer {
public:
    Optimizer(Parameters& weights, const Training& training);

    /// Where the backward pass leaves the gradients of the data loss.
    View gradients() const { return m_gradients->view(); }

    /// `step` counts from 1. Returns the penalty before the update, where a layer has one.
    std::optional<double> update(double rate, std::int64_t step);

    LentTensors lendState() const;
    void restoreState(const Tensors& state);

private:
    /// A stretch of the trainable weights that shares a learning rate.
    struct ParameterGroup {
        std::int64_t first = 0;
        std::int64_t size = 0;
        double rateScale = 1;
    };

    void groupParameters();
    std::optional<double> addPenalty();
    double clippingFactor();
    float readTotal();

    Parameters* m_weights;
    Backend* m_backend;
    Update m_update;
    std::vector<ParameterGroup> m_groups;
    std::optional<double> m_clipNorm;
    std::unique_ptr<Buffer> m_gradients;
    /// Of size 0 where the rule keeps no such mean.
    std::unique_ptr<Buffer> m_mean;
    std::unique_ptr<Buffer> m_square;
    std::unique_ptr<Buffer> m_total;
};

} // namespace strata
