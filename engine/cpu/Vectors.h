#pragma once

/// Vectors of the compiler's own, for kernels that must keep their sums in registers.
namespace strata::cpu {

#if defined(__AVX512F__)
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

} // namespace strata::cpu
