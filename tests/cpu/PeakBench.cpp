// Prints the GFLOP/s that the usable cores reach in fp32 when they do nothing but multiply and add in registers.

#include "compute/CpuDevice.h"
#include "core/Machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace {

constexpr int sums = 12;
constexpr int turns = 20'000'000;

template <int Width>
struct Vectors {
    using Vector [[gnu::vector_size(Width * sizeof(float))]] = float;
};

/// Returns the operations done. The sums do not wait for each other, so every multiplier is busy.
template <int Width>
[[gnu::always_inline]] inline double multiplyAndAdd()
{
    using Vector = typename Vectors<Width>::Vector;
    volatile float unknown = 0.5F;
    const Vector factor = Vector{} + unknown;
    Vector values[sums];
    for (Vector& value : values)
        value = Vector{} + unknown;
    for (int turn = 0; turn < turns; ++turn) {
#pragma GCC unroll 16
        for (Vector& value : values)
            value = value * factor + factor;
    }
    for (const Vector& value : values)
        unknown = value[0] + value[Width - 1];
    return 2.0 * Width * sums * turns;
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] double withAvx512()
{
    return multiplyAndAdd<16>();
}

[[gnu::target("avx2,fma")]] double withAvx2()
{
    return multiplyAndAdd<8>();
}
#endif

double work([[maybe_unused]] const std::string& instructionSet)
{
#ifdef __x86_64__
    if (instructionSet != "baseline")
        return instructionSet == "avx512" ? withAvx512() : withAvx2();
#endif
    return multiplyAndAdd<4>();
}

} // namespace

int main()
{
    const std::string widest = strata::cpuInstructionSets().front();
    const int cores = strata::usableCores();
    double best = 0;
    for (int round = 0; round < 10; ++round) {
        const auto start = std::chrono::steady_clock::now();
        std::vector<std::jthread> others;
        for (int core = 1; core < cores; ++core)
            others.emplace_back(work, widest);
        const double operations = cores * work(widest);
        others.clear();
        best = std::max(best,
                        operations / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    fmt::print("{:.1f}\n", best / 1e9);
}
