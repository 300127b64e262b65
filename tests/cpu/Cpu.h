#pragma once

#include "Plain.h"
#include "compute/Backend.h"
#include "compute/CpuDevice.h"

#include <cmath>

namespace strata::test {

/// The CPU backend, taking and giving plain values.
class Cpu {
public:
    explicit Cpu(const BackendOptions& options) : m_backend(openCpuBackend(options)) {}

    Backend* operator->() const { return m_backend.get(); }

    View with(const plain::Values& values)
    {
        const View view = m_buffers.emplace_back(m_backend->allocate(std::ssize(values)))->view();
        m_backend->upload(values, view);
        return view;
    }

    /// NaN, which shows if an operation reads its output or leaves some of it out.
    View unwritten(std::size_t size) { return with(plain::Values(size, NAN)); }

    plain::Values read(View view) const
    {
        plain::Values values(view.size);
        m_backend->download(view, values);
        return values;
    }

    /// The gradients of the weights are the sum of two calls, halved.
    plain::Passes convolve(const plain::Operands& given)
    {
        const View x = with(given.x), weight = with(given.weight), dy = with(given.dy);
        const View y = unwritten(dy.size), dx = unwritten(x.size);
        const View dWeight = with(plain::Values(weight.size)), dBias = with(plain::Values(given.bias.size()));
        m_backend->convolve(given.shape, x, weight, with(given.bias), y);
        m_backend->convolutionGradient(given.shape, weight, dy, dx);
        m_backend->convolutionWeightGradient(given.shape, x, dy, dWeight);
        m_backend->addColumnSums(dy, dBias);
        m_backend->fusedWeightGradient(given.shape, {x}, {dy}, dWeight, dBias);
        for (const View twice : {dWeight, dBias})
            m_backend->combine(0.5, twice, 0, twice, twice);
        return {.y = read(y), .dx = read(dx), .dWeight = read(dWeight), .dBias = read(dBias)};
    }

    plain::Values multiply(const plain::Factors& given)
    {
        const View result = given.product.accumulate ? with(given.before) : unwritten(given.before.size());
        m_backend->multiplyMatrices(given.product, with(given.left), with(given.right), result);
        return read(result);
    }

private:
    std::unique_ptr<Backend> m_backend;
    std::vector<std::unique_ptr<Buffer>> m_buffers;
};

} // namespace strata::test
