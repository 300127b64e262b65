#pragma once

#include "compute/BackendOptions.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace strata {

class Backend;

struct Device {
    /// What --device takes: "cpu".
    std::string id;
    /// "AMD EPYC, AVX2, 8 threads"
    std::string description;
    /// Free bytes.
    std::int64_t memory = 0;
};

std::vector<Device> listDevices();

/// The backend, and all that is made from it, belongs to the calling thread.
/// Throws InputError for a device that is not there. Include "compute/Backend.h" to hold the result.
std::unique_ptr<Backend> openBackend(const std::string& device = "cpu", const BackendOptions& options = {});

} // namespace strata
