#include "cpu/KernelChoice.h"

#include <Eigen/Core>
#include <dnnl.h>
#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <array>

namespace strata::cpu {
namespace {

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

} // namespace

KernelChoice chooseKernels(std::string_view build, const BackendOptions& options)
{
    limitOneDnn(build, options.kernels);
    const dnnl_cpu_isa_t level = dnnl_get_effective_cpu_isa();
    const auto has = [=](dnnl_cpu_isa_t wanted) { return (level & wanted) == wanted; };
    const bool mixed = options.precision == Precision::Mixed && has(dnnl_cpu_isa_avx512_core_bf16);
    const dnnl_version_t& oneDnn = *dnnl_version();
    return {.name = fmt::format("{}, {}, Strata {}, oneDNN {}.{}.{}{} {}, caches of {}", build, mixed ? "bf16" : "fp32",
                                STRATA_VERSION, oneDnn.major, oneDnn.minor, oneDnn.patch, mention(level), toolchain(),
                                caches()),
            .precision = mixed ? Precision::Mixed : Precision::Fp32,
            .hasMatrixUnits = mixed && has(dnnl_cpu_isa_avx512_core_amx)};
}

} // namespace strata::cpu
