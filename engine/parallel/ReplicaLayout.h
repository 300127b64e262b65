#pragma once

#include "compute/BackendOptions.h"

#include <string>
#include <vector>

namespace strata {

/// Where the replicas of a run compute, as this process sees it.
struct ReplicaLayout {
    /// `deviceList` is one device or several with commas. Under MPI a process takes one, by its place on its machine.
    /// `requested.threads` is for each replica, and 0 shares the cores out. Throws InputError for a gap in the list.
    ReplicaLayout(const std::string& deviceList, const BackendOptions& requested);

    /// As they were given, for the other processes.
    std::string givenDevices;
    int givenThreads = 0;

    /// Those of this process.
    std::vector<std::string> devices;
    /// What to open each with.
    BackendOptions options;
    /// In all processes.
    int replicas = 1;
};

} // namespace strata
