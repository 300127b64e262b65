#include "compute/Devices.h"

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

InstructionSet chosenInstructionSet()
{
    const std::vector<InstructionSet> sets = instructionSets();
    const char* wanted = std::getenv("STRATA_CPU");
    if (!wanted || !*wanted)
        return sets.front();
    const auto found = std::ranges::find(sets, std::string(wanted), &InstructionSet::module);
    if (found == sets.end())
        throw InputError("STRATA_CPU is \"{}\", which this processor does not run. {}", wanted,
                         suggestion(wanted, cpuInstructionSets()));
    return *found;
}

std::string describeCpu(int threads)
{
    return fmt::format("{}, {}, {}", processorName(), chosenInstructionSet().title,
                       counted(threads > 0 ? threads : usableCores(), "thread"));
}

} // namespace

std::vector<std::string> cpuInstructionSets()
{
    const std::vector<InstructionSet> sets = instructionSets();
    std::vector<std::string> names(sets.size());
    std::ranges::transform(sets, names.begin(), &InstructionSet::module);
    return names;
}

std::vector<Device> listDevices()
{
    return {{.id = "cpu", .description = describeCpu(0), .memory = availableMemory()}};
}

std::unique_ptr<Backend> openBackend(const std::string& device, const BackendOptions& options)
{
    const int threads = options.threads;
    if (device != "cpu")
        throw InputError("There is no device \"{}\". This version of Strata computes on \"cpu\" alone.", device);
    constexpr int mostThreads = 1024; // OpenMP crashes when it cannot start as many as it is asked for.
    if (threads > mostThreads)
        throw InputError("{} are more than the limit of {}. This machine has {}.", counted(threads, "thread"),
                         formatCount(mostThreads), counted(usableCores(), "core"));
    const auto open = moduleFunction<BackendFactory>("cpu-" + chosenInstructionSet().module, "openStrataBackend");
    BackendOptions resolved = options;
    resolved.threads = threads > 0 ? threads : usableCores();
    return std::unique_ptr<Backend>(open(resolved, describeCpu(threads).c_str()));
}

} // namespace strata
