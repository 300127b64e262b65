#pragma once

#include "core/Shape.h"
#include "cpu/Threads.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

/// Vectors of the compiler's own, as wide as the instruction set that this build of the backend is for.
namespace strata::cpu {

#if defined(__AVX512F__)
constexpr Index vectorWidth = 16;
#elif defined(__AVX2__)
constexpr Index vectorWidth = 8;
#else
constexpr Index vectorWidth = 4;
#endif

using Vector [[gnu::vector_size(vectorWidth * sizeof(float))]] = float;
using Words [[gnu::vector_size(sizeof(Vector))]] = std::uint32_t;

/// As a number of lanes, this is all of them. The compiler then needs no mask.
using Whole = std::integral_constant<Index, vectorWidth>;

constexpr Index inWholeVectors(Index count)
{
    return ceilDivide(count, vectorWidth) * vectorWidth;
}

/// It does no arithmetic, so it keeps any bits as they are.
inline Vector broadcast(float value)
{
    return std::bit_cast<Vector>(Words{} + std::bit_cast<std::uint32_t>(value));
}

using UnalignedVector [[gnu::vector_size(sizeof(Vector)), gnu::aligned(alignof(float))]] = float;

inline Vector load(const float* from, Whole /*lanes*/ = {})
{
    return *reinterpret_cast<const UnalignedVector*>(from);
}

inline void store(Vector vector, float* to, Whole /*lanes*/ = {})
{
    *reinterpret_cast<UnalignedVector*>(to) = vector;
}

#if defined(__AVX512F__)
inline __mmask16 firstLanes(Index lanes)
{
    return static_cast<__mmask16>((1U << lanes) - 1);
}
#elif defined(__AVX2__)
inline __m256i firstLanes(Index lanes)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(lanes)), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
#endif

/// The other lanes are 0, and their memory is not touched.
inline Vector load(const float* from, Index lanes)
{
#if defined(__AVX512F__)
    return _mm512_maskz_loadu_ps(firstLanes(lanes), from);
#elif defined(__AVX2__)
    return _mm256_maskload_ps(from, firstLanes(lanes));
#else
    return Vector{from[0], lanes > 1 ? from[1] : 0, lanes > 2 ? from[2] : 0, lanes > 3 ? from[3] : 0};
#endif
}

inline void store(Vector vector, float* to, Index lanes)
{
#if defined(__AVX512F__)
    _mm512_mask_storeu_ps(to, firstLanes(lanes), vector);
#elif defined(__AVX2__)
    _mm256_maskstore_ps(to, firstLanes(lanes), vector);
#else
    for (Index lane = 0; lane < vectorWidth; ++lane) {
        if (lane < lanes)
            to[lane] = vector[lane];
    }
#endif
}

/// Calls `work(first, lanes)` to cover that many values: in whole vectors, and then the rest.
template <typename Work>
[[gnu::always_inline]] inline void forEachVector(Index count, Work work)
{
    Index first = 0;
    for (; first + vectorWidth <= count; first += vectorWidth)
        work(first, Whole());
    if (first < count)
        work(first, count - first);
}

inline float sumOfLanes(Vector vector)
{
#ifdef __AVX512F__
    return _mm512_reduce_add_ps(vector);
#else
    float sum = 0;
    for (Index lane = 0; lane < vectorWidth; ++lane)
        sum += vector[lane];
    return sum;
#endif
}

/// A NaN stays one.
inline Vector atLeast(Vector vector, float floor)
{
    return floor > vector ? floor : vector;
}

inline Vector atMost(Vector vector, float ceiling)
{
    return ceiling < vector ? ceiling : vector;
}

/// Calls `work(std::true_type())` or `work(std::false_type())`, which takes a choice out of the loops within.
template <typename Work>
[[gnu::always_inline]] inline void withFlag(bool flag, Work work)
{
    if (flag)
        work(std::true_type());
    else
        work(std::false_type());
}

} // namespace strata::cpu
