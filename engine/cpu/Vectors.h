#pragma once

#include <cstdint>

/// Vectors of the compiler's own, for kernels that must keep their sums in registers.
namespace strata::cpu {

// A test asks for AVX-512's width on any processor. The compiler then splits each vector into several.
#if defined(__AVX512F__) || defined(STRATA_WIDEST_VECTORS)
constexpr int widestVector = 16;
#elif defined(__AVX2__)
constexpr int widestVector = 8;
#else
constexpr int widestVector = 4;
#endif

/// Kernels take channels in multiples of this, and use wider vectors where the channels allow.
constexpr int channelMultiple = 8;
constexpr int narrowVector = widestVector < channelMultiple ? widestVector : channelMultiple;

template <int Width>
struct Vectors {
    using Vector [[gnu::vector_size(Width * sizeof(float))]] = float;
    using Unaligned [[gnu::vector_size(Width * sizeof(float)), gnu::aligned(alignof(float))]] = float;

    static Vector load(const float* from) { return *reinterpret_cast<const Unaligned*>(from); }
    static void store(Vector vector, float* to) { *reinterpret_cast<Unaligned*>(to) = vector; }
};

template <>
struct Vectors<1> {
    using Vector = float;

    static float load(const float* from) { return *from; }
    static void store(float value, float* to) { *to = value; }
};

/// Calls `work(Vectors<Width>(), channel)` to cover the channels: in whole vectors, and then one by one.
template <typename Work>
[[gnu::always_inline]] inline void acrossChannels(std::int64_t channels, Work work)
{
    std::int64_t channel = 0;
    for (; channel + narrowVector <= channels; channel += narrowVector)
        work(Vectors<narrowVector>(), channel);
    for (; channel < channels; ++channel)
        work(Vectors<1>(), channel);
}

} // namespace strata::cpu
