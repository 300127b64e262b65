#include "parallel/ReplicaLayout.h"

#include "core/Error.h"
#include "core/Machine.h"
#include "parallel/MpiJob.h"

#include <algorithm>
#include <ranges>

namespace strata {

ReplicaLayout::ReplicaLayout(const std::string& deviceList, const BackendOptions& requested)
    : givenDevices(deviceList), givenThreads(requested.threads), options(requested)
{
    for (const auto device : std::views::split(deviceList, ','))
        devices.emplace_back(device.begin(), device.end());
    if (devices.empty() || std::ranges::any_of(devices, &std::string::empty))
        throw InputError("A device is missing in \"{}\". Name one, or several with commas: cuda:0,cuda:1.", deviceList);

    replicas = static_cast<int>(devices.size());
    int sharersOfCores = static_cast<int>(std::ranges::count(devices, "cpu"));
    if (const ProcessTeam* processes = MpiJob::processes()) {
        devices = {devices[processes->localRank() % devices.size()]};
        replicas = processes->size();
        sharersOfCores = processes->sharersOfCores();
    }
    if (options.threads == 0)
        options.threads = std::max(usableCores() / std::max(sharersOfCores, 1), 1);
}

} // namespace strata
