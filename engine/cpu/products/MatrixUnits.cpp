#include "cpu/products/MatrixUnits.h"

#include "cpu/Bf16.h"

#ifdef __AVX512F__
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace strata::cpu {

#ifdef __AVX512F__
namespace {

/// Tiles 0 to 3 hold the sums, 4 and 5 the left side, and 6 and 7 the right. GCC 12's intrinsics do not tell the
/// compiler which memory they read, so these are written out.
struct AmxTiles {
    static void configure()
    {
        struct alignas(64) Configuration {
            std::array<std::uint8_t, 16> palette{1};
            std::array<std::uint16_t, 16> bytesInRow{64, 64, 64, 64, 64, 64, 64, 64};
            std::array<std::uint8_t, 16> rows{16, 16, 16, 16, 16, 16, 16, 16};
        };
        static constexpr Configuration configuration;
        thread_local bool isDone = false;
        if (!std::exchange(isDone, true))
            asm volatile("ldtilecfg %0" : : "m"(configuration));
    }

    static void clearSums() { asm volatile("tilezero %%tmm0; tilezero %%tmm1; tilezero %%tmm2; tilezero %%tmm3" : :); }

    static void add(Rows left, const float* first, const float* second, Index rightStep)
    {
        asm volatile("tileloadd (%0,%2,1), %%tmm4; tileloadd (%3,%5,1), %%tmm6; tdpbf16ps %%tmm6, %%tmm4, %%tmm0;"
                     "tileloadd (%4,%5,1), %%tmm7; tdpbf16ps %%tmm7, %%tmm4, %%tmm1;"
                     "tileloadd (%1,%2,1), %%tmm5; tdpbf16ps %%tmm6, %%tmm5, %%tmm2; tdpbf16ps %%tmm7, %%tmm5, %%tmm3"
                     :
                     : "r"(left[0]), "r"(left[16]), "r"(left.step * sizeof(float)), "r"(first), "r"(second),
                       "r"(rightStep * sizeof(float))
                     : "memory");
    }

    static void storeSums(Rows to)
    {
        asm volatile("tilestored %%tmm0, (%0,%2,1); tilestored %%tmm1, 64(%0,%2,1);"
                     "tilestored %%tmm2, (%1,%2,1); tilestored %%tmm3, 64(%1,%2,1)"
                     :
                     : "r"(to[0]), "r"(to[16]), "r"(to.step * sizeof(float))
                     : "memory");
    }
};

bool mayUseTiles()
{
    constexpr unsigned bf16AndTiles = 1U << 22 | 1U << 24;
    constexpr int requestPermission = 0x1023, tileData = 18;
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (d & bf16AndTiles) == bf16AndTiles &&
           syscall(SYS_arch_prctl, requestPermission, tileData) == 0;
}

/// The factors are small whole numbers, whose sums are exact in any order.
bool tilesAgreeWithVectors()
{
    constexpr Index size = 48;
    std::vector<float> factors(size * size), onTiles(factors.size()), onVectors(factors.size());
    for (Index i = 0; i < size * size; ++i)
        factors[i] = withSecond(firstOfPairs(broadcast(i % 7 - 3)), broadcast(i % 11 - 4))[0];
    const SmallProduct product{.rows = size,
                               .columns = size,
                               .depth = size - 5,
                               .leftRowStep = size,
                               .rightRowStep = size,
                               .resultRowStep = size,
                               .factors = Factors::Bf16Pairs};
    multiplyOnMatrixUnits(product, factors.data(), factors.data(), onTiles.data());
    product.onVectors(factors.data(), factors.data(), onVectors.data());
    return onTiles == onVectors;
}

} // namespace

bool hasMatrixUnits()
{
    static const bool has = mayUseTiles() && tilesAgreeWithVectors();
    return has;
}

void multiplyOnMatrixUnits(const SmallProduct& product, const float* left, const float* right, float* result)
{
    static_assert(TiledProduct<AmxTiles>::widestPanel == panelWidth);
    AmxTiles::configure();
    TiledProduct<AmxTiles>(product, left, right)(result);
}
#else
bool hasMatrixUnits()
{
    return false;
}

void multiplyOnMatrixUnits(const SmallProduct& product, const float* left, const float* right, float* result)
{
    product.onVectors(left, right, result);
}
#endif

} // namespace strata::cpu
