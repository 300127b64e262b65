#pragma once

#include "cpu/Vectors.h"

/// A bf16 number is the upper half of a float. Builds for less than AVX-512 do its arithmetic in software.
///
/// Not every processor with AVX-512 has the two instructions for it. They are volatile assembly, so that the compiler
/// never runs one ahead of the branch that guards it.
namespace strata::cpu {

using Bf16 = std::uint16_t;
using Halves [[gnu::vector_size(sizeof(Vector) / 2)]] = Bf16;
using UnalignedHalves [[gnu::vector_size(sizeof(Halves)), gnu::aligned(alignof(Bf16)), gnu::may_alias]] = Bf16;

/// To the nearest, and on a tie to the even one.
inline Halves rounded(Vector vector)
{
#ifdef __AVX512F__
    Halves halves;
    asm volatile("vcvtneps2bf16 %1, %0" : "=v"(halves) : "v"(vector));
    return halves;
#else
    const auto bits = std::bit_cast<Words>(vector);
    const Words nearest = (bits & 0x7fffffff) > 0x7f800000 ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1);
    return __builtin_convertvector(nearest >> 16, Halves);
#endif
}

/// Each half becomes the lower one of a word.
inline Words asWords(Halves halves)
{
#ifdef __AVX512F__
    return std::bit_cast<Words>(_mm512_cvtepu16_epi32(std::bit_cast<__m256i>(halves)));
#else
    return __builtin_convertvector(halves, Words);
#endif
}

inline Vector widened(Halves halves)
{
    return std::bit_cast<Vector>(asWords(halves) << 16);
}

inline Halves load(const Bf16* from, Whole /*lanes*/ = {})
{
    return *reinterpret_cast<const UnalignedHalves*>(from);
}

inline void store(Halves halves, Bf16* to, Whole /*lanes*/ = {})
{
    *reinterpret_cast<UnalignedHalves*>(to) = halves;
}

inline Halves load(const Bf16* from, Index lanes)
{
#ifdef __AVX512F__
    return std::bit_cast<Halves>(_mm256_maskz_loadu_epi16(firstLanes(lanes), from));
#else
    Halves halves{};
    __builtin_memcpy(&halves, from, lanes * sizeof(Bf16));
    return halves;
#endif
}

inline void store(Halves halves, Bf16* to, Index lanes)
{
#ifdef __AVX512F__
    _mm256_mask_storeu_epi16(to, firstLanes(lanes), std::bit_cast<__m256i>(halves));
#else
    __builtin_memcpy(to, &halves, lanes * sizeof(Bf16));
#endif
}

/// A pair is two bf16 numbers in the place of one float. This makes pairs whose second number is 0.
inline Vector firstOfPairs(Vector first)
{
    return std::bit_cast<Vector>(asWords(rounded(first)));
}

inline Vector withSecond(Vector pairs, Vector second)
{
    return std::bit_cast<Vector>(std::bit_cast<Words>(pairs) | asWords(rounded(second)) << 16);
}

/// Adds both products of each lane's pairs, in fp32.
inline Vector addProductsOfPairs(Vector sum, Vector left, Vector right)
{
#ifdef __AVX512F__
    asm volatile("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(left), "v"(right));
    return sum;
#else
    const auto first = [](Vector pairs) { return std::bit_cast<Vector>(std::bit_cast<Words>(pairs) << 16); };
    const auto second = [](Vector pairs) { return std::bit_cast<Vector>(std::bit_cast<Words>(pairs) & 0xffff0000); };
    return sum + second(left) * second(right) + first(left) * first(right);
#endif
}

} // namespace strata::cpu
