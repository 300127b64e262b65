#include "cpu/CpuBackend.h"

#include "core/Machine.h"
#include "core/Module.h"
#include "cpu/Parallel.h"
#include "cpu/products/MatrixUnits.h"

#include <Eigen/Core>
#include <fmt/core.h>

#include <unistd.h>

namespace strata::cpu {
namespace {

void copy(const float* from, Index count, float* to)
{
    inPieces(count, 1, [=](Index begin, Index end) { std::copy(from + begin, from + end, to + begin); });
}

Precision precisionFor(const BackendOptions& options)
{
#ifdef __AVX512F__
    const bool hasBf16 = __builtin_cpu_supports("avx512bf16");
#else
    const bool hasBf16 = options.emulatesBf16;
#endif
    return options.precision == Precision::Mixed && hasBf16 ? Precision::Mixed : Precision::Fp32;
}

} // namespace

CpuBackend::CpuBackend(const BackendOptions& options, std::string description)
    : m_description(std::move(description)), m_precision(precisionFor(options))
{
    startThreads(options.threads);
}

/// The compiler decides which multiplications are fused, and the C library how exp and log round.
std::string CpuBackend::kernels() const
{
    // It goes up with each change to the order of a kernel's sums.
    constexpr int revision = 3;
    std::array<char, 64> library{};
#ifdef _CS_GNU_LIBC_VERSION
    confstr(_CS_GNU_LIBC_VERSION, library.data(), library.size());
#endif
    return fmt::format("{}, {}, kernels {}, Eigen {}.{}.{}, {}, {}", STRATA_CPU_BUILD,
                       m_precision != Precision::Mixed ? "fp32"
                       : hasMatrixUnits()              ? "bf16 on AMX"
                                                       : "bf16",
                       revision, EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION, STRATA_COMPILER,
                       library.data());
}

std::string CpuBackend::description() const
{
    return m_description;
}

std::int64_t CpuBackend::freeBytes() const
{
    return availableMemory();
}

std::unique_ptr<Buffer> CpuBackend::allocate(std::int64_t floats)
{
    return std::make_unique<HostBuffer>(floats);
}

void CpuBackend::upload(std::span<const float> from, View to)
{
    copy(from.data(), to.size, at(to));
}

void CpuBackend::download(View from, std::span<float> to)
{
    copy(at(from), from.size, to.data());
}

void CpuBackend::fill(float value, View to)
{
    forEachValue(to.size, [value, target = at(to)](Index i) { target[i] = value; });
}

void CpuBackend::fillRows(View row, View to)
{
    forEachItem(to.size / row.size, row.size,
                [=](Index index) { std::copy_n(at(row), row.size, at(to) + index * row.size); });
}

void CpuBackend::copyColumns(int count, Columns source, Columns target, View from, View to)
{
    forEachItem(from.size / source.rowWidth, count, [=](Index row) {
        std::copy_n(at(from) + row * source.rowWidth + source.first, count,
                    at(to) + row * target.rowWidth + target.first);
    });
}

void CpuBackend::swapAxes(AxisSwap swap, View from, View to)
{
    const Index rowSize = Index{swap.first} * swap.inner;
    const Index stride = Index{swap.second} * swap.inner;
    inPieces(to.size / rowSize, rowSize, [=](Index begin, Index end) {
        // A shuffle of channels has rows of two or three values, which take less time than a division.
        const float* matrix = at(from) + begin / swap.second * swap.first * stride;
        Index column = begin % swap.second;
        for (float* target = at(to) + begin * rowSize; begin < end; ++begin, target += rowSize) {
            const float* source = matrix + column * swap.inner;
            if (swap.inner == 1) {
                vectorised(0, swap.first, [=](Index i) { target[i] = source[i * stride]; });
            } else {
                for (Index i = 0; i < swap.first; ++i)
                    std::copy_n(source + i * stride, swap.inner, target + i * swap.inner);
            }
            if (++column == swap.second) {
                column = 0;
                matrix += swap.first * stride;
            }
        }
    });
}

} // namespace strata::cpu

STRATA_MODULE_EXPORT strata::Backend* openStrataBackend(const strata::BackendOptions& options, const char* description)
{
    return new strata::cpu::CpuBackend(options, description);
}
