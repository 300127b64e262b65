#include "cpu/Activations.h"

#include "cpu/Arrays.h"
#include "cpu/CpuBackend.h"
#include "cpu/Lanes.h"
#include "cpu/Values.h"

#include <unsupported/Eigen/SpecialFunctions>

#include <cmath>
#include <numbers>

namespace strata::cpu {
namespace {

using Kind = Activation::Kind;

constexpr float sqrtHalf = std::numbers::sqrt2_v<float> / 2;
constexpr float normalPeak = std::numbers::inv_sqrtpi_v<float> * sqrtHalf;

/// Passes a NaN on, as all of these must, or a run that has diverged would not show it.
float clamp(float value, float low, float high)
{
    const float raised = value < low ? low : value;
    return raised > high ? high : raised;
}

float hardSigmoid(float x)
{
    return clamp(x + 3, 0, 6) / 6;
}

auto softplus(const Floats& x)
{
    return x.max(0.0F) + (-x.abs()).exp().log1p();
}

/// GELU's approximation is x · sigmoid(geluGain · (x + geluCubic · x³)), as ½ (1 + tanh u) is sigmoid(2u).
constexpr float geluGain = 4 * normalPeak;
constexpr float geluCubic = 0.044715F;

auto geluGate(const Floats& x)
{
    return sigmoid(geluGain * (x + geluCubic * x.cube()));
}

/// Calls `use` with a function that raises a value to that power. Those of the usual exponents vectorise.
template <typename Use>
void withPower(float exponent, Use use)
{
    if (exponent == 1)
        use([](float v) { return v; });
    else if (exponent == 2)
        use([](float v) { return v * v; });
    else if (exponent == 3)
        use([](float v) { return v * v * v; });
    else if (exponent == 0.5F)
        use([](float v) { return std::sqrt(v); });
    else if (exponent == -0.5F)
        use([](float v) { return 1 / std::sqrt(v); });
    else if (exponent == -1)
        use([](float v) { return 1 / v; });
    else
        use([=](float v) { return std::pow(v, exponent); });
}

/// A stretch of an array as floats, which stays in the first cache if it has to be widened.
class Stretch {
public:
    static constexpr Index longest = 512;

    Stretch(Values all, Index first, Index count) : m_values(all.from(first)), m_count(count) {}

    float* toWrite() { return m_values.isBf16() ? m_widened.data() : m_values.address(); }
    float* read()
    {
        if (m_values.isBf16())
            copyValues(m_values, m_count, m_widened.data());
        return toWrite();
    }
    void commit()
    {
        if (m_values.isBf16())
            copyValues(m_widened.data(), m_count, m_values);
    }

private:
    Values m_values;
    Index m_count;
    alignas(64) std::array<float, longest> m_widened;
};

/// Calls `work(first, count)` on any thread.
template <typename Work>
void forEachStretch(Index size, Work work)
{
    forEachItem(ceilDivide(size, Stretch::longest), 2 * Stretch::longest, [=](Index index) {
        work(index * Stretch::longest, std::min(Stretch::longest, size - index * Stretch::longest));
    });
}

/// A 32-bit mixer with little bias, which vectorises where a 64-bit one would not.
std::uint32_t scramble(std::uint32_t bits)
{
    bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
    bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
    return bits ^ (bits >> 16);
}

void passBack(Activation activation, float* kept, float* dy, Index count, float* dx)
{
    const auto each = [=](auto slopeAt) { vectorised(0, count, [=](Index i) { dx[i] = dy[i] * slopeAt(kept[i]); }); };
    const auto asArrays = [=](auto slopesAt) { Floats(dx, count) = Floats(dy, count) * slopesAt(Floats(kept, count)); };
    const auto between = [](float value, float low, float high) { return value > low && value < high ? 1.0F : 0.0F; };
    const float parameter = activation.parameter;
    switch (activation.kind) {
    case Kind::Relu: each([](float y) { return y > 0 ? 1.0F : 0.0F; }); break;
    case Kind::Relu6: each([=](float y) { return between(y, 0, 6); }); break;
    case Kind::LeakyRelu: each([=](float x) { return x > 0 ? 1 : parameter; }); break;
    case Kind::HardSigmoid: each([=](float y) { return between(y, 0, 1) / 6; }); break;
    case Kind::HardSwish: each([=](float x) { return hardSigmoid(x) + x * between(x, -3, 3) / 6; }); break;
    case Kind::Sigmoid: each([](float y) { return y * (1 - y); }); break;
    case Kind::Tanh: each([](float y) { return 1 - y * y; }); break;
    case Kind::Silu: asArrays([](const Floats& x) { return sigmoid(x) * (1 + x * sigmoid(-x)); }); break;
    case Kind::Gelu:
        asArrays([](const Floats& x) {
            return 0.5F * (1 + (sqrtHalf * x).erf()) + normalPeak * x * (-0.5F * x.square()).exp();
        });
        break;
    case Kind::Elu: each([=](float y) { return y > 0 ? 1 : y + parameter; }); break;
    case Kind::Softplus: asArrays([](const Floats& x) { return sigmoid(x); }); break;
    case Kind::Mish:
        asArrays(
            [](const Floats& x) { return softplus(x).tanh() + x * sigmoid(x) * (1 - softplus(x).tanh().square()); });
        break;
    case Kind::GeluTanh:
        asArrays([](const Floats& x) {
            return geluGate(x) * (1 + (1 - geluGate(x)) * geluGain * (x + 3 * geluCubic * x.cube()));
        });
        break;
    case Kind::Erf:
        asArrays([](const Floats& x) { return 2 * std::numbers::inv_sqrtpi_v<float> * (-x.square()).exp(); });
        break;
    case Kind::Exp: each([](float y) { return y; }); break;
    case Kind::Abs: each([](float x) { return static_cast<float>((x > 0) - (x < 0)); }); break;
    case Kind::Power:
        withPower(parameter == 0 ? 0 : parameter - 1,
                  [&](auto power) { each([=](float x) { return parameter * power(x); }); });
        break;
    }
}

} // namespace

void activateValues(Activation activation, float* x, Index count, float* y)
{
    const auto each = [=](auto function) { vectorised(0, count, [=](Index i) { y[i] = function(x[i]); }); };
    const auto asArrays = [=](auto function) { Floats(y, count) = function(Floats(x, count)); };
    const float parameter = activation.parameter;
    switch (activation.kind) {
    case Kind::Relu: each([](float v) { return v < 0 ? 0 : v; }); break;
    case Kind::Relu6: each([](float v) { return clamp(v, 0, 6); }); break;
    case Kind::LeakyRelu: each([=](float v) { return v > 0 ? v : parameter * v; }); break;
    case Kind::HardSigmoid: each([](float v) { return hardSigmoid(v); }); break;
    case Kind::HardSwish: each([](float v) { return v * hardSigmoid(v); }); break;
    case Kind::Sigmoid: asArrays([](const Floats& v) { return sigmoid(v); }); break;
    case Kind::Tanh: asArrays([](const Floats& v) { return v.tanh(); }); break;
    case Kind::Silu: asArrays([](const Floats& v) { return v * sigmoid(v); }); break;
    case Kind::Gelu: asArrays([](const Floats& v) { return 0.5F * v * (1 + (sqrtHalf * v).erf()); }); break;
    case Kind::Elu: asArrays([=](const Floats& v) { return v.max(0.0F) + parameter * (v.min(0.0F).exp() - 1); }); break;
    case Kind::Softplus: asArrays(softplus); break;
    case Kind::Mish: asArrays([](const Floats& v) { return v * softplus(v).tanh(); }); break;
    case Kind::GeluTanh: asArrays([](const Floats& v) { return v * geluGate(v); }); break;
    case Kind::Erf: asArrays([](const Floats& v) { return v.erf(); }); break;
    case Kind::Exp: asArrays([](const Floats& v) { return v.exp(); }); break;
    case Kind::Abs: each([](float v) { return std::abs(v); }); break;
    case Kind::Power: withPower(parameter, each); break;
    }
}

void CpuBackend::activate(Activation activation, View x, View y)
{
    forEachStretch(x.size, [=](Index first, Index count) {
        Stretch in(x, first, count), out(y, first, count);
        activateValues(activation, in.read(), count, out.toWrite());
        out.commit();
    });
}

void CpuBackend::activationGradient(Activation activation, View kept, View dy, View dx)
{
    forEachStretch(dx.size, [=](Index first, Index count) {
        Stretch values(kept, first, count), arriving(dy, first, count), out(dx, first, count);
        passBack(activation, values.read(), arriving.read(), count, out.toWrite());
        out.commit();
    });
}

void CpuBackend::prelu(View slopes, View x, View y)
{
    const Lanes lanes(x.size, slopes.size);
    const float* slope = lanes.tabulate<1>([=](Index channel) { return std::array{at(slopes)[channel]}; });
    lanes.forEach([=, in = at(x), out = at(y)](Index i, Index lane, auto count) {
        const Vector value = load(in + i, count);
        store(value > 0 ? value : value * load(slope + lane, count), out + i, count);
    });
}

void CpuBackend::preluGradient(View slopes, View x, View dy, View dx, View dSlopes)
{
    const Lanes lanes(x.size, slopes.size);
    const float* in = at(x);
    const float* from = at(dy);
    const auto termsOf = [=](Index i, Index, auto count) {
        const Vector value = load(in + i, count);
        return Lanes::Terms{load(from + i, count) * (value > 0 ? 0 : value)};
    };
    if (dSlopes)
        lanes.sum(termsOf, [=](Index channel, double sum, double) { at(dSlopes)[channel] += static_cast<float>(sum); });
    const float* slope = lanes.tabulate<1>([=](Index channel) { return std::array{at(slopes)[channel]}; });
    lanes.forEach([=, to = at(dx)](Index i, Index lane, auto count) {
        store(load(from + i, count) * (load(in + i, count) > 0 ? 1 : load(slope + lane, count)), to + i, count);
    });
}

void CpuBackend::dropOut(float rate, Noise noise, View x, View y)
{
    const auto threshold = static_cast<std::uint32_t>(std::min(rate * 0x1p32, 0x1p32 - 1));
    const auto low = static_cast<std::uint32_t>(noise.key + noise.first);
    const auto high = static_cast<std::uint32_t>(noise.key >> 32);
    const float gain = 1 / (1 - rate);
    forEachValue(x.size, [=, in = at(x), out = at(y)](Index i) {
        const std::uint32_t draw = scramble(scramble(static_cast<std::uint32_t>(i) + low) ^ high);
        out[i] = in[i] * (draw < threshold ? 0 : gain);
    });
}

} // namespace strata::cpu
