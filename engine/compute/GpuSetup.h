#pragma once

#include "compute/Devices.h"

#include <filesystem>
#include <set>

/// What a machine's graphics cards need before they can train.
namespace strata {

/// Whose graphics cards the machine has, with or without a driver.
std::set<Maker> cardMakers(const std::filesystem::path& pciDevices = "/sys/bus/pci/devices");

/// Says in the list's entry for OpenCL which driver to install, for each of AMD and Intel that has a card but no usable
/// device.
void adviseOnOpenCl(std::vector<Device>& devices, const std::set<Maker>& cards);

/// What to install, as a few sentences.
std::string cudaDriverAdvice();
/// The same once the driver is there, for the error with which the CUDA module failed.
std::string cudaLibrariesAdvice(const std::string& error);

/// The CUDA module does not link to the driver's library, and finds it only after this. False if there is none.
bool loadCudaDriver();
/// Loads those that install-cuda.sh has fetched, which a module that was built elsewhere cannot find.
void loadFetchedCudaLibraries();

/// Mesa's OpenCL hides AMD's and Intel's cards unless a variable names them. Call this before there are threads.
void enableMesaDevices();

} // namespace strata
