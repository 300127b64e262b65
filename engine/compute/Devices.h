#pragma once

#include "compute/BackendOptions.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace strata {

class Backend;

/// By its number on the PCI bus, which OpenCL gives too.
enum class Maker : std::uint32_t { None = 0, Amd = 0x1002, Intel = 0x8086, Nvidia = 0x10de };

struct Device {
    /// What --device takes: "cpu", "cuda:0", "opencl:1".
    std::string id;
    /// "AMD EPYC, AVX2, 8 threads"
    std::string description;
    /// In bytes: what is free for the CPU, and all that a GPU has.
    std::int64_t memory = 0;
    /// Why it cannot be used, or empty.
    std::string problem;
    /// For a GPU, what its Backend::kernels() will be.
    std::string identity;
    /// Of a graphics card.
    Maker maker = Maker::None;

    /// A driver that has no device, or lacks one for a card, is listed as "cuda" or "opencl" to say what to do.
    bool isPlaceholder() const { return id != "cpu" && id.find(':') == std::string::npos; }
};

/// The CPU comes first. This loads the drivers, which can take seconds.
std::vector<Device> listDevices();

/// Opens one device. The backend, and all that is made from it, belongs to the calling thread. A GPU's first use runs
/// its self-test. Throws InputError for a device that is not there or fails. Include "compute/Backend.h" to hold it.
std::unique_ptr<Backend> openBackend(const std::string& device = "cpu", const BackendOptions& options = {});

/// The same without the self-test, for those who will test it themselves.
std::unique_ptr<Backend> openUntested(const std::string& device, const BackendOptions& options = {});

/// The backend in each precision that the device has, one after the other.
void forEachPrecision(const std::string& device, const std::function<void(Backend&, std::string_view name)>& use);

/// What a GPU's module exports, as "listStrataDevices" and "openStrataDevice". The list leaves the ids empty, and
/// throws std::runtime_error if there is no driver. The caller owns the backend.
using DeviceLister = void(std::vector<Device>& devices);
using DeviceOpener = Backend*(int index, const BackendOptions& options);

} // namespace strata
