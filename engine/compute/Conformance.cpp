#include "compute/Conformance.h"

#include "compute/conformance/Cases.h"
#include "compute/conformance/Reference.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace strata {
namespace conformance {

View Arrays::of(std::vector<float> values)
{
    const std::int64_t count = std::ssize(values);
    constexpr float marker = -12345;
    values.insert(values.begin(), margin, marker);
    values.insert(values.end(), margin, marker);
    const View all = m_compared.emplace_back(m_backend->allocate(std::ssize(values)))->view();
    m_backend->upload(values, all);
    return all.slice(margin, count);
}

View Arrays::uniform(std::int64_t count, double low, double high)
{
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return static_cast<float>(m_random.uniform(low, high)); });
    return of(std::move(values));
}

View Arrays::whole(std::int64_t count, int end)
{
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return static_cast<float>(m_random.below(end)); });
    return of(std::move(values));
}

View Arrays::output(std::int64_t count)
{
    return of(std::vector<float>(count, NAN));
}

View Arrays::unchecked(std::int64_t count)
{
    return m_unchecked.emplace_back(m_backend->allocate(margin + count))->view().slice(margin, count);
}

std::vector<std::vector<float>> Arrays::download() const
{
    std::vector<std::vector<float>> all;
    for (const std::unique_ptr<Buffer>& buffer : m_compared)
        m_backend->download(buffer->view(), all.emplace_back(buffer->view().size));
    return all;
}

} // namespace conformance

namespace {

using namespace conformance;
using Results = std::vector<std::vector<float>>;

Results run(const Case& tried, Backend& backend)
{
    Arrays arrays(backend);
    tried.run(backend, arrays);
    return arrays.download();
}

double toleranceFor(Rounding rounding, Precision precision)
{
    if (rounding == Rounding::Products && precision != Precision::Fp32)
        return precision == Precision::Mixed ? 2e-2 : 3e-3;
    return rounding == Rounding::Logarithms ? 2e-3 : 1e-4;
}

/// Infinite where only one side is NaN.
double errorOf(const std::vector<float>& actual, const std::vector<float>& expected)
{
    double scale = 1e-30;
    for (std::size_t i = Arrays::margin; i < expected.size() - Arrays::margin; ++i)
        scale = std::fmax(scale, std::abs(expected[i]));
    double error = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        if (std::isnan(actual[i]) != std::isnan(expected[i]))
            return INFINITY;
        error = std::fmax(error, std::abs(actual[i] - expected[i]) / scale);
    }
    return error;
}

bool haveSameBits(const std::vector<float>& a, const std::vector<float>& b)
{
    const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
    return std::ranges::equal(a, b, {}, bits, bits);
}

void judge(const Case& tried, Backend& backend, Comparison& comparison)
{
    ReferenceBackend reference;
    const Results expected = run(tried, reference);
    const std::int64_t declined = backend.libraryUse().declined;
    const Results actual = run(tried, backend);
    if (backend.libraryUse().declined > declined)
        comparison.declinedBy = backend.libraryUse().library;
    for (std::size_t array = 0; array < expected.size(); ++array)
        comparison.error = std::max(comparison.error, errorOf(actual[array], expected[array]));
    if (std::isinf(comparison.error))
        comparison.fault = "Only one of the device and the CPU gives NaN or infinity.";
    else if (comparison.error > comparison.tolerance)
        comparison.fault = fmt::format("It differs from the CPU by {:.1e}, and rounding explains at most {:.0e}.",
                                       comparison.error, comparison.tolerance);
    else if (!std::ranges::equal(actual, run(tried, backend), haveSameBits))
        comparison.fault = "The same calls give different bits.";
}

} // namespace

std::string Comparison::title() const
{
    return variant.empty() ? operation : fmt::format("{} ({})", operation, variant);
}

std::string Comparison::outcome() const
{
    if (!fault.empty())
        return "FAILED. " + fault;
    return declinedBy.empty() ? "passed" : "passed without " + declinedBy;
}

std::vector<Comparison> compareWithReference(Backend& backend, Coverage coverage)
{
    const LibraryUse before = backend.libraryUse();
    std::vector<Comparison> all;
    for (const Case& tried : cases(coverage)) {
        all.push_back({.operation = tried.operation,
                       .variant = tried.variant,
                       .tolerance = toleranceFor(tried.rounding, backend.precision())});
        try {
            judge(tried, backend, all.back());
        } catch (const std::runtime_error& error) {
            all.back().fault = error.what();
            all.back().isError = true;
            return all;
        }
    }
    const LibraryUse after = backend.libraryUse();
    if (const auto offered = after.offered - before.offered; offered > 0 && after.declined - before.declined == offered)
        all.push_back(
            {.operation = std::string(after.library), .fault = "It declines every convolution on this device."});
    return all;
}

} // namespace strata
