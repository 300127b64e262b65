#pragma once

#include "gpu/Kernels.h"

#include <vector>

namespace strata::gpu {

/// Attention as batches of products, which read and write each head where it lies. The scores go through scratch of a
/// fixed size, in turns, and the backward pass makes them again, so memory grows only with the steps.
class Attender {
public:
    Attender(Driver& driver, Kernels& kernels)
        : m_driver(&driver), m_kernels(&kernels), m_weights(driver), m_dScores(driver)
    {
    }

    void forward(const SelfAttention& shape, View projected, View y);
    void backward(const SelfAttention& shape, View projected, View dy, View dProjected);

private:
    struct Turn;

    static std::vector<Turn> turnsOf(const SelfAttention& shape, View y);
    /// Returns the softmax of the turn's scores, [samples, queries, keys].
    View weigh(const Turn& turn, View projected);

    Driver* m_driver;
    Kernels* m_kernels;
    Scratch m_weights;
    Scratch m_dScores;
};

} // namespace strata::gpu
