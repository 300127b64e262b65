#include "cpu/Arrays.h"
#include "cpu/CpuBackend.h"
#include "cpu/Vectors.h"

// Operations that work on one row of channels at a time.
namespace strata::cpu {

void CpuBackend::gather(Gathering gathering, View table, View from, View to)
{
    const Index channels = gathering.channels;
    const float* starts = at(table);
    const float* terms = starts + gathering.results + 1;
    forEachItem(to.size / channels, 2 * channels, [=, in = at(from), out = at(to)](Index row) {
        const float* sample = in + row / gathering.results * gathering.sources * channels;
        const float* first = terms + 2 * static_cast<Index>(starts[row % gathering.results]);
        const float* end = terms + 2 * static_cast<Index>(starts[row % gathering.results + 1]);
        forEachVector(channels, [&](Index c, auto lanes) {
            Vector sum = {};
            for (const float* term = first; term != end; term += 2)
                sum += term[1] * load(sample + static_cast<Index>(term[0]) * channels + c, lanes);
            store(sum, out + row * channels + c, lanes);
        });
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
