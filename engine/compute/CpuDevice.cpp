#include "compute/CpuDevice.h"

#include "compute/Backend.h"
#include "core/Error.h"
#include "core/Machine.h"
#include "core/Module.h"
#include "core/Text.h"

#include <algorithm>
#include <cstdlib>

namespace strata {
namespace {

struct InstructionSet {
    std::string module;
    std::string title;
};

/// Those that this processor runs, the widest first.
std::vector<InstructionSet> instructionSets()
{
    std::vector<InstructionSet> sets;
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        sets.push_back({"avx512", "AVX-512"});
    if (avx2)
        sets.push_back({"avx2", "AVX2"});
#endif
    sets.push_back({"baseline", "baseline"});
    return sets;
}

InstructionSet chosenInstructionSet(const std::string& kernels)
{
    const std::vector<InstructionSet> sets = instructionSets();
    const char* wanted = std::getenv("STRATA_CPU");
    if (!wanted || !*wanted) {
        // The kernels of a CPU begin with the name of their build.
        const auto earlier = std::ranges::find(sets, kernels.substr(0, kernels.find(',')), &InstructionSet::module);
        return earlier == sets.end() ? sets.front() : *earlier;
    }
    const auto found = std::ranges::find(sets, std::string(wanted), &InstructionSet::module);
    if (found == sets.end())
        throw InputError("STRATA_CPU is \"{}\", which this processor does not run. {}", wanted,
                         suggestion(wanted, cpuInstructionSets()));
    return *found;
}

std::string describe(const InstructionSet& set, int threads)
{
    return fmt::format("{}, {}, {}", processorName(), set.title, counted(threads, "thread"));
}

} // namespace

std::vector<std::string> cpuInstructionSets()
{
    const std::vector<InstructionSet> sets = instructionSets();
    std::vector<std::string> names(sets.size());
    std::ranges::transform(sets, names.begin(), &InstructionSet::module);
    return names;
}

Device cpuDevice()
{
    return {.id = "cpu", .description = describe(chosenInstructionSet({}), usableCores()), .memory = availableMemory()};
}

std::unique_ptr<Backend> openCpuBackend(const BackendOptions& options)
{
    constexpr int mostThreads = 1024;
    if (options.threads > mostThreads)
        throw InputError("{} are more than the limit of {}. This machine has {}.", counted(options.threads, "thread"),
                         formatCount(mostThreads), counted(usableCores(), "core"));
    const InstructionSet set = chosenInstructionSet(options.kernels);
    const auto open = moduleFunction<BackendFactory>("cpu-" + set.module, "openStrataBackend");
    BackendOptions resolved = options;
    resolved.threads = options.threads > 0 ? options.threads : usableCores();
    return std::unique_ptr<Backend>(open(resolved, describe(set, resolved.threads).c_str()));
}

} // namespace strata
