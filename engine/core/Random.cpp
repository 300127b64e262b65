#include "core/Random.h"

#include <cmath>
#include <numbers>

namespace strata {
namespace {

constexpr std::uint64_t goldenRatio = 0x9e3779b97f4a7c15;

/// The output function of SplitMix64.
std::uint64_t mix(std::uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

std::uint64_t combine(std::uint64_t hash, std::uint64_t value)
{
    return mix(hash + goldenRatio + mix(value));
}

} // namespace

Random::Random(std::uint64_t seed, Purpose purpose, std::uint64_t step, std::uint64_t index)
    : m_counter(combine(combine(combine(combine(0, seed), static_cast<std::uint64_t>(purpose)), step), index))
{
}

std::uint64_t Random::bits()
{
    return mix(m_counter += goldenRatio);
}

double Random::uniform()
{
    return static_cast<double>(bits() >> 11) * 0x1p-53;
}

double Random::uniform(double low, double high)
{
    return low + (high - low) * uniform();
}

std::uint64_t Random::below(std::uint64_t count)
{
    return bits() % count; // The bias, count / 2⁶⁴, is far below anything a run could show.
}

int Random::between(int low, int high)
{
    return low + static_cast<int>(below(std::int64_t{high} - low + 1));
}

bool Random::chance(double probability)
{
    return uniform() < probability;
}

double Random::normal()
{
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::uint64_t stableHash(std::string_view bytes)
{
    std::uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    for (const unsigned char byte : bytes)
        hash = (hash ^ byte) * 0x100000001b3;
    return hash;
}

} // namespace strata
