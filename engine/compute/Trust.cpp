#include "compute/Trust.h"

#include "compute/Backend.h"
#include "core/Error.h"
#include "core/UserCache.h"

#include <algorithm>
#include <mutex>

namespace strata {
namespace {

constexpr std::string_view selfTestCache = "self-tests";
constexpr std::string_view passed = "Passed.";

std::string keyFor(const std::string& kernels, Precision precision)
{
    return fmt::format("{}, precision {}", kernels, static_cast<int>(precision));
}

std::string verdictOn(const std::vector<Comparison>& comparisons)
{
    const auto failed = std::ranges::find_if(comparisons, [](const Comparison& one) { return !one.fault.empty(); });
    if (failed == comparisons.end())
        return std::string(passed);
    return fmt::format("It failed its self-test at {}. {} \"strata-cli devices --test\" tries again.", failed->title(),
                       failed->fault);
}

} // namespace

std::vector<Comparison> selfTest(Backend& backend)
{
    std::vector<Comparison> comparisons = compareWithReference(backend, Coverage::SelfTest);
    // An error may pass, so it leaves the device untested.
    const auto isWrong = [](const Comparison& one) { return !one.fault.empty() && !one.isError; };
    const bool isDecided = !comparisons.back().isError || std::ranges::any_of(comparisons, isWrong);
    keepCached(selfTestCache, keyFor(backend.kernels(), backend.precision()), isDecided ? verdictOn(comparisons) : "");
    return comparisons;
}

void requireTrust(Backend& backend, const std::string& device)
{
    static std::mutex mutex; // Of several replicas on like cards, the first tests for all.
    const std::scoped_lock lock(mutex);
    if (recallCached(selfTestCache, keyFor(backend.kernels(), backend.precision())) == passed)
        return;
    if (const std::string verdict = verdictOn(selfTest(backend)); verdict != passed)
        throw InputError("The device \"{}\" cannot be used. {}", device, verdict);
}

std::string rememberedFailure(const std::string& kernels, Precision precision)
{
    const std::string verdict = recallCached(selfTestCache, keyFor(kernels, precision)).value_or("");
    return verdict == passed ? "" : verdict;
}

} // namespace strata
