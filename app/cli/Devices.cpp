#include "compute/Devices.h"

#include "cli/Options.h"
#include "cli/Table.h"
#include "cli/Terminal.h"
#include "compute/Backend.h"
#include "compute/Trust.h"
#include "core/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace strata::cli {
namespace {

/// Returns whether every case passed.
bool printSelfTest(Backend& backend, const std::string& title)
{
    const std::vector<Comparison> comparisons = selfTest(backend);
    Table table({{"Operation"}, {"Error", Table::Right}, {"Allowed", Table::Right}, {"Result"}});
    for (const Comparison& one : comparisons)
        table.add({one.title(), fmt::format("{:.1e}", one.error), fmt::format("{:.0e}", one.tolerance), one.outcome()});
    const auto passed = std::ranges::count(comparisons, "", &Comparison::fault);
    fmt::print("{}: {}\n", title, backend.kernels());
    table.print();
    fmt::print("{}: {} of {} passed\n\n", title, passed, counted(std::ssize(comparisons), "case"));
    return passed == std::ssize(comparisons);
}

bool testDevices()
{
    bool allPassed = true;
    for (const Device& device : listDevices()) {
        if (device.isPlaceholder())
            continue;
        tell(RunMessage::Level::Note, fmt::format("Testing {}…", device.id));
        try {
            forEachPrecision(device.id, [&](Backend& backend, std::string_view precision) {
                allPassed = printSelfTest(backend, fmt::format("{} in {}", device.id, precision)) && allPassed;
            });
        } catch (const std::runtime_error& error) {
            fmt::print("{}\n\n", printable(error.what()));
            allPassed = false;
        }
    }
    return allPassed;
}

int showDevices(const Arguments& arguments)
{
    const bool allPassed = !arguments.has("--test") || testDevices();
    const std::vector<Device> devices = listDevices();
    Table table({{"Device"}, {"Description"}, {"Memory", Table::Right}});
    for (const Device& device : devices) {
        if (device.problem.empty())
            table.add({device.id, device.description, formatBytes(device.memory)});
    }
    table.print();
    const char* gap = "\n";
    for (const Device& device : devices) {
        if (!device.problem.empty())
            fmt::print("{}{} cannot be used. {}\n", std::exchange(gap, ""),
                       device.isPlaceholder() ? device.description
                                              : fmt::format("{} ({})", device.id, device.description),
                       printable(device.problem));
    }
    return allPassed ? Done : FailedWhileRunning;
}

} // namespace

Command devicesCommand()
{
    return {.name = "devices",
            .help = "List the devices that can train",
            .options = {{.name = "--test",
                         .help = "Compare every operation of each device with a plain one on the CPU",
                         .takes = Option::Takes::Nothing}},
            .run = showDevices};
}

} // namespace strata::cli
