#include "cpu/CpuBackend.h"
#include "cpu/Parallel.h"

#include <limits>

namespace strata::cpu {
namespace {

/// The input cells that one window covers on one axis, padding left out.
struct Span {
    int begin = 0;
    int end = 0;

    Span(const WindowAxis& axis, int output)
        : begin(std::max(output * axis.stride - axis.padding.before, 0)),
          end(std::min(output * axis.stride - axis.padding.before + axis.size, axis.input))
    {
    }
};

/// Walks the windows of a pool, treating every input as a volume.
class Windows {
public:
    explicit Windows(const Pooling& shape) : m_samples(shape.samples), m_channels(shape.channels)
    {
        std::ranges::copy_backward(shape.window, m_axes.end());
        for (const WindowAxis& axis : m_axes) {
            m_inputSize *= axis.input;
            m_outputSize *= axis.output();
        }
    }

    /// Calls `visit(output, cellCount, forEachCell)` for each window, where `forEachCell(use)` calls
    /// `use(input, ordinal)`; `output` and `input` are the indexes of a first channel.
    /// Each sample of `cleared`, if given, is zeroed just before its turn, which leaves it in the cache.
    template <typename Visit>
    void forEach(float* cleared, Visit visit) const
    {
        const std::array outputs = {m_axes[0].output(), m_axes[1].output(), m_axes[2].output()};
        forEachItem(m_samples, m_inputSize, [&](Index sample) {
            if (cleared)
                std::fill_n(cleared + sample * m_inputSize, m_inputSize, 0.0F);
            Index output = sample * m_outputSize;
            for (int z = 0; z < outputs[0]; ++z) {
                for (int y = 0; y < outputs[1]; ++y) {
                    for (int x = 0; x < outputs[2]; ++x, output += m_channels)
                        visitWindow(sample, output, {m_axes[0], z}, {m_axes[1], y}, {m_axes[2], x}, visit);
                }
            }
        });
    }

private:
    template <typename Visit>
    void visitWindow(Index sample, Index output, Span depth, Span height, Span width, Visit& visit) const
    {
        const Index cells = Index{depth.end - depth.begin} * (height.end - height.begin) * (width.end - width.begin);
        visit(output, cells, [&](auto use) {
            float ordinal = 0;
            for (Index z = depth.begin; z < depth.end; ++z) {
                for (Index y = height.begin; y < height.end; ++y) {
                    const Index row = sample * m_inputSize + (z * m_axes[1].input + y) * m_axes[2].input * m_channels;
                    for (Index x = width.begin; x < width.end; ++x)
                        use(row + x * m_channels, ordinal++);
                }
            }
        });
    }

    std::array<WindowAxis, 3> m_axes;
    Index m_samples;
    Index m_channels;
    Index m_inputSize = m_channels;
    Index m_outputSize = m_channels;
};

} // namespace

void CpuBackend::maxPool(const Pooling& shape, View x, View y, View winners)
{
    const Index channels = shape.channels;
    Windows(shape).forEach(nullptr, [=](Index output, Index, auto forEachCell) {
        float* best = at(y) + output;
        float* winner = winners ? at(winners) + output : scratch<Pooling, float>(channels).data();
        vectorised(0, channels, [=](Index c) {
            best[c] = -std::numeric_limits<float>::infinity();
            winner[c] = 0;
        });
        forEachCell([=](Index input, float ordinal) {
            vectorised(0, channels, [=, in = at(x) + input](Index c) {
                const float value = in[c];
                const float leader = best[c];
                const float place = winner[c];
                // As arithmetic, since a branch would become a slow masked store. A NaN wins and stays.
                const float wins = value > leader ? 1 : 0;
                winner[c] = place + wins * (ordinal - place);
                best[c] = (value > leader ? value : leader) + 0 * value;
            });
        });
    });
}

void CpuBackend::maxPoolGradient(const Pooling& shape, View winners, View dy, View dx)
{
    const Index channels = shape.channels;
    Windows(shape).forEach(at(dx), [=](Index output, Index, auto forEachCell) {
        forEachCell([=, winner = at(winners) + output, from = at(dy) + output](Index input, float ordinal) {
            vectorised(0, channels, [=, to = at(dx) + input](Index c) {
                const float arriving = from[c];
                to[c] += winner[c] == ordinal ? arriving : 0;
            });
        });
    });
}

void CpuBackend::averagePool(const Pooling& shape, View x, View y)
{
    const Index channels = shape.channels;
    Windows(shape).forEach(nullptr, [=](Index output, Index cells, auto forEachCell) {
        float* mean = at(y) + output;
        const float share = 1 / static_cast<float>(cells);
        std::fill_n(mean, channels, 0.0F);
        forEachCell([=](Index input, float) {
            vectorised(0, channels, [=, in = at(x) + input](Index c) { mean[c] += share * in[c]; });
        });
    });
}

void CpuBackend::averagePoolGradient(const Pooling& shape, View dy, View dx)
{
    const Index channels = shape.channels;
    Windows(shape).forEach(at(dx), [=](Index output, Index cells, auto forEachCell) {
        const float* from = at(dy) + output;
        const float share = 1 / static_cast<float>(cells);
        forEachCell([=](Index input, float) {
            vectorised(0, channels, [=, to = at(dx) + input](Index c) { to[c] += share * from[c]; });
        });
    });
}

} // namespace strata::cpu
