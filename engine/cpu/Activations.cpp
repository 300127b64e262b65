#include "cpu/Arrays.h"
#include "cpu/CpuBackend.h"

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

/// A 32-bit mixer with little bias, which vectorises where a 64-bit one would not.
std::uint32_t scramble(std::uint32_t bits)
{
    bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
    bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
    return bits ^ (bits >> 16);
}

} // namespace

void CpuBackend::activate(Activation activation, View x, View y)
{
    const auto each = [in = at(x), out = at(y), count = x.size](auto function) {
        forEachValue(count, [=](Index i) { out[i] = function(in[i]); });
    };
    const auto asArrays = [=](auto function) {
        inPieces(x.size, 4, [=](Index begin, Index end) {
            Floats(at(y) + begin, end - begin) = function(Floats(at(x) + begin, end - begin));
        });
    };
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

void CpuBackend::activationGradient(Activation activation, View kept, View dy, View dx)
{
    const auto each = [values = at(kept), from = at(dy), to = at(dx), count = dx.size](auto slopeAt) {
        forEachValue(count, [=](Index i) { to[i] = from[i] * slopeAt(values[i]); });
    };
    const auto asArrays = [=](auto slopesAt) {
        inPieces(dx.size, 4, [=](Index begin, Index end) {
            const auto part = [=](View view) { return Floats(at(view) + begin, end - begin); };
            part(dx) = part(dy) * slopesAt(part(kept));
        });
    };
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

void CpuBackend::prelu(View slopes, View x, View y)
{
    const Lanes lanes(x.size, slopes.size);
    const float* slope = lanes.tabulate<1>([=](Index channel) { return std::array{at(slopes)[channel]}; }).front();
    lanes.forEach([=, in = at(x), out = at(y)](Index i, Index lane) {
        const float negative = slope[lane] * in[i];
        out[i] = in[i] > 0 ? in[i] : negative;
    });
}

void CpuBackend::preluGradient(View slopes, View x, View dy, View dx, View dSlopes)
{
    const Lanes lanes(x.size, slopes.size);
    const float* in = at(x);
    const float* from = at(dy);
    if (dSlopes)
        lanes.sum([=](Index i, Index) { return Lanes::Terms{from[i] * (in[i] > 0 ? 0 : in[i])}; },
                  [=](Index channel, double sum, double) { at(dSlopes)[channel] += static_cast<float>(sum); });
    const float* slope = lanes.tabulate<1>([=](Index channel) { return std::array{at(slopes)[channel]}; }).front();
    lanes.forEach([=, to = at(dx)](Index i, Index lane) {
        const float negative = slope[lane];
        to[i] = from[i] * (in[i] > 0 ? 1 : negative);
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
