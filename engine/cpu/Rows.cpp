#include "cpu/Arrays.h"
#include "cpu/CpuBackend.h"

// Operations that work on one row of channels at a time.
namespace strata::cpu {

void CpuBackend::gather(Gathering gathering, View table, View from, View to)
{
    const Index channels = gathering.channels;
    forEachItem(to.size / channels, channels * gathering.terms, [=](Index row) {
        const float* sample = at(from) + row / gathering.results * gathering.sources * channels;
        const float* term = at(table) + row % gathering.results * gathering.terms * 2;
        float* result = at(to) + row * channels;
        std::fill_n(result, channels, 0.0F);
        for (int count = 0; count < gathering.terms; ++count, term += 2) {
            const float* source = sample + static_cast<Index>(term[0]) * channels;
            if (const float weight = term[1]; weight != 0)
                vectorised(0, channels, [=](Index c) { result[c] += weight * source[c]; });
        }
    });
}

void CpuBackend::softmax(int width, View x, View y)
{
    forEachItem(x.size / width, Index{8} * width, [=](Index row) {
        const Floats logits(at(x) + row * width, width);
        Floats probabilities(at(y) + row * width, width);
        // Eigen's exp() does not promise to keep a NaN, so the divisor carries it.
        const float largest = logits.maxCoeff<Eigen::PropagateNaN>();
        probabilities = (logits - largest).exp();
        probabilities /= probabilities.sum() + 0 * largest;
    });
}

void CpuBackend::softmaxGradient(int width, View y, View dy, View dx)
{
    forEachItem(y.size / width, Index{2} * width, [=](Index row) {
        const auto rowOf = [=](View view) { return Floats(at(view) + row * width, width); };
        const float expected = (rowOf(y) * rowOf(dy)).sum();
        rowOf(dx) = rowOf(y) * (rowOf(dy) - expected);
    });
}

} // namespace strata::cpu
