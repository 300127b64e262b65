#include "cpu/KernelChoice.h"

#include <Eigen/Core>
#include <dnnl.h>
#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <array>

namespace strata::cpu {
namespace {

/// Ends the name of every choice in which oneDNN does not cut the sums.
constexpr std::string_view ownCuts = ", partition 2";

struct Instructions {
    dnnl_cpu_isa_t level;
    std::string_view name;
};

constexpr std::array<Instructions, 7> knownInstructions = {{{dnnl_cpu_isa_sse41, "SSE4.1"},
                                                            {dnnl_cpu_isa_avx, "AVX"},
                                                            {dnnl_cpu_isa_avx2, "AVX2"},
                                                            {dnnl_cpu_isa_avx512_core, "AVX-512"},
                                                            {dnnl_cpu_isa_avx512_core_vnni, "AVX-512 VNNI"},
                                                            {dnnl_cpu_isa_avx512_core_bf16, "AVX-512 BF16"},
                                                            {dnnl_cpu_isa_avx512_core_amx, "AMX"}}};

std::string mention(dnnl_cpu_isa_t level)
{
    const auto known = std::ranges::find(knownInstructions, level, &Instructions::level);
    return known == knownInstructions.end() ? fmt::format(" with level {:#x},", static_cast<unsigned>(level))
                                            : fmt::format(" with {},", known->name);
}

void limitOneDnn(std::string_view build, const std::string& earlier)
{
    const auto named = std::ranges::find_if(knownInstructions, [&](const Instructions& known) {
        return earlier.starts_with(build) && earlier.find(mention(known.level)) != std::string::npos;
    });
    if (named != knownInstructions.end())
        dnnl_set_max_cpu_isa(named->level);
    else if (build != "avx512")
        dnnl_set_max_cpu_isa(build == "avx2" ? dnnl_cpu_isa_avx2 : dnnl_cpu_isa_avx);
}

/// The compiler decides which multiplications are fused, and the C library how exp and log round.
std::string toolchain()
{
    std::array<char, 64> library{};
#ifdef _CS_GNU_LIBC_VERSION
    confstr(_CS_GNU_LIBC_VERSION, library.data(), library.size());
#endif
    return fmt::format("Eigen {}.{}.{}, {}, {}", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION,
                       STRATA_COMPILER, library.data());
}

/// oneDNN cuts its sums into blocks that fit them.
std::string caches()
{
#ifdef _SC_LEVEL1_DCACHE_SIZE
    return fmt::format("{}/{}/{} KiB", sysconf(_SC_LEVEL1_DCACHE_SIZE) / 1024, sysconf(_SC_LEVEL2_CACHE_SIZE) / 1024,
                       sysconf(_SC_LEVEL3_CACHE_SIZE) / 1024);
#else
    return "unknown size";
#endif
}

/// oneDNN 2.6's AVX-512 weight gradients treat an axis as a padded start, a middle and a padded end. They give wrong
/// sums and touch stray memory on shapes where those run into each other, or where a stride leaves a single output.
/// This admits only the everyday kind of axis, with a wide margin.
bool isRoomy(const WindowAxis& axis)
{
    constexpr int fewestOutputs = 7;
    return axis.dilation == 1 && axis.stride <= 2 && axis.size <= 7 &&
           std::max(axis.padding.before, axis.padding.after) <= (axis.size - 1) / 2 &&
           axis.input >= 2 * axis.size + axis.stride && axis.output() >= fewestOutputs;
}

} // namespace

KernelChoice chooseKernels(std::string_view build, const BackendOptions& options)
{
    limitOneDnn(build, options.kernels);
    const dnnl_cpu_isa_t level = dnnl_get_effective_cpu_isa();
    const auto has = [=](dnnl_cpu_isa_t wanted) { return (level & wanted) == wanted; };
    const bool mixed = options.precision == Precision::Mixed && has(dnnl_cpu_isa_avx512_core_bf16);
    const bool oneDnnCutsSums = options.kernels.starts_with(build) && !options.kernels.ends_with(ownCuts);
    const dnnl_version_t& oneDnn = *dnnl_version();
    return {.name = fmt::format("{}, {}, Strata {}, oneDNN {}.{}.{}{} {}, caches of {}{}", build,
                                mixed ? "bf16" : "fp32", STRATA_VERSION, oneDnn.major, oneDnn.minor, oneDnn.patch,
                                mention(level), toolchain(), caches(), oneDnnCutsSums ? "" : ownCuts),
            .precision = mixed ? Precision::Mixed : Precision::Fp32,
            .hasMatrixUnits = mixed && has(dnnl_cpu_isa_avx512_core_amx),
            .hasAvx512 = has(dnnl_cpu_isa_avx512_core),
            .oneDnnCutsSums = oneDnnCutsSums};
}

bool leavesWeightGradientToOneDnn(const KernelChoice& choice, const Convolution& shape, bool rounded)
{
    const bool trusted = !choice.hasAvx512 || (shape.groups == 1 && std::ranges::all_of(shape.window, isRoomy));
    return trusted && (rounded || choice.oneDnnCutsSums);
}

} // namespace strata::cpu
