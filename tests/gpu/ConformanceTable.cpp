// Prints the whole conformance table for the devices given, or else for every usable GPU. It needs no Qt.

#include "compute/Backend.h"
#include "compute/Conformance.h"
#include "compute/Devices.h"

#include <fmt/core.h>

using namespace strata;

namespace {

std::vector<std::string> usableGpus()
{
    std::vector<std::string> ids;
    for (const Device& device : listDevices()) {
        if (device.isPlaceholder())
            fmt::print("{}: {}\n", device.id, device.problem);
        else if (device.id != "cpu")
            ids.push_back(device.id);
    }
    return ids;
}

/// Returns the number of failures.
int printTable(Backend& backend, const std::string& title)
{
    fmt::print("\n{}: {}\n", title, backend.kernels());
    int failures = 0;
    const std::vector<Comparison> comparisons = compareWithReference(backend, Coverage::Full);
    for (const Comparison& one : comparisons) {
        fmt::print("{:70} {:8.1e}  {}\n", one.title(), one.error, one.outcome());
        failures += one.fault.empty() ? 0 : 1;
    }
    fmt::print("{}: {} of {} cases agree with the reference\n", title, comparisons.size() - failures,
               comparisons.size());
    std::fflush(stdout);
    return failures;
}

} // namespace

int main(int count, char** arguments)
{
    const std::vector<std::string> devices =
        count > 1 ? std::vector<std::string>(arguments + 1, arguments + count) : usableGpus();
    int failures = 0;
    for (const std::string& device : devices) {
        try {
            forEachPrecision(device, [&](Backend& backend, std::string_view precision) {
                failures += printTable(backend, fmt::format("{} in {}", device, precision));
            });
        } catch (const std::exception& error) {
            fmt::print(stderr, "{}\n", error.what());
            ++failures;
        }
    }
    if (devices.empty())
        fmt::print(stderr, "There is no GPU to test.\n");
    return failures > 0 || devices.empty() ? 1 : 0;
}
