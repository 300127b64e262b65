#include "cpu/products/Writer.h"

#include "cpu/Activations.h"
#include "cpu/Parallel.h"

namespace strata::cpu {

Writer::Writer(const FusedOutput& writing, Index channels, int slot)
    : m_values(writing.values),
      m_channels(writing.ownChannels(channels)),
      m_beside(writing.beside),
      m_channelsBeside(channels - m_channels),
      m_addend(writing.addend),
      m_activation(writing.activation)
{
    if (m_activation &&
        (m_activation->kind == Activation::Kind::Relu || m_activation->kind == Activation::Kind::Relu6)) {
        m_clamp.floor = 0;
        m_clamp.ceiling = m_activation->kind == Activation::Kind::Relu6 ? 6 : INFINITY;
        m_activation.reset();
    }
    const NormTable norm(writing.table);
    const float* bias = at(writing.bias);
    if (!norm && !bias)
        return;
    thread_local std::array<std::vector<float>, 3> tables;
    std::vector<float>& table = tables.at(slot);
    table.resize(2 * inWholeVectors(channels));
    float* factors = table.data();
    float* shifts = factors + inWholeVectors(channels);
    forEachVector(channels, [=](Index channel, auto lanes) {
        const Vector offset = bias ? load(bias + channel, lanes) : Vector{};
        const NormVector own = norm ? norm.of(channel, lanes) : NormVector{.factor = broadcast(1)};
        store(own.factor, factors + channel);
        store((offset - own.mean) * own.factor + own.shift, shifts + channel);
    });
    m_clamp.factors = factors;
    m_clamp.shifts = shifts;
}

/// `addend` and `to` begin at the first value that is written, and each has its step from row to row.
void Writer::putRows(Rows sums, Index rows, Range channels, Values addend, Index addendStep, Values to,
                     Index step) const
{
    withFlag(m_clamp.factors != nullptr, [&](auto scales) {
        withFlag(to.isBf16(), [&](auto isBf16) {
            const float* factors = scales ? m_clamp.factors + channels.first : nullptr;
            const float* shifts = scales ? m_clamp.shifts + channels.first : nullptr;
            const Values target = to.knownAs(isBf16);
            const float floor = m_clamp.floor, ceiling = m_clamp.ceiling;
            for (Index row = 0; row < rows; ++row) {
                forEachVector(channels.count, [=](Index c, auto lanes) {
                    Vector value = load(sums[row] + c, lanes);
                    if (scales)
                        value = value * load(factors + c, lanes) + load(shifts + c, lanes);
                    if (addend)
                        value += addend.load(row * addendStep + c, lanes);
                    target.store(atMost(atLeast(value, floor), ceiling), row * step + c, lanes);
                });
            }
        });
    });
}

void Writer::finish(Rows sums, Index cells, Range channels, Rows to) const
{
    putRows(sums, cells, channels, {}, 0, to.values, to.step);
    for (Index cell = 0; m_activation && cell < cells; ++cell)
        activateValues(*m_activation, to[cell], channels.count, to[cell]);
}

void Writer::writePart(Rows sums, Range cells, Range channels, Values to, Index width, Index firstChannel) const
{
    const Index start = cells.first * width + channels.first - firstChannel;
    const Index step = cells.step * width;
    const Values addend = m_addend ? m_addend.from(start) : Values();
    if (!m_activation) {
        putRows(sums, cells.count, channels, addend, step, to.from(start), step);
        return;
    }
    // The rows are closed up, so that the activation fills its vectors however few the channels are.
    const Index size = cells.count * channels.count;
    putRows(sums, cells.count, channels, addend, step, sums.values, channels.count);
    activateValues(*m_activation, sums.values, size, sums.values);
    const Index run = step == channels.count ? size : channels.count;
    for (Index cell = 0; cell < size / run; ++cell)
        copyValues(sums.values + cell * run, run, to.from(start + cell * step));
}

void Writer::write(Rows sums, Range cells, Range channels) const
{
    const Index own = std::clamp<Index>(m_channels - channels.first, 0, channels.count);
    if (own > 0)
        writePart(sums, cells, {channels.first, own}, m_values, m_channels, 0);
    if (own < channels.count)
        writePart(sums.from(0, own), cells, {channels.first + own, channels.count - own}, m_beside, m_channelsBeside,
                  m_channels);
}

} // namespace strata::cpu
