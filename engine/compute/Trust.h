#pragma once

#include "compute/BackendOptions.h"
#include "compute/Conformance.h"

/// Trust on first use. The self-test's verdict is remembered for each Backend::kernels() and precision, so a new
/// driver or a new version of Strata is tested again.
namespace strata {

/// Runs it now, and remembers the verdict.
std::vector<Comparison> selfTest(Backend& backend);

/// Runs the self-test unless the backend has passed it. Throws InputError, naming `device`, if it fails.
void requireTrust(Backend& backend, const std::string& device);

/// Why the last self-test failed, or empty.
std::string rememberedFailure(const std::string& kernels, Precision precision);

} // namespace strata
