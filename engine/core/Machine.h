#pragma once

#include <cstdint>
#include <string>

/// What this process may use of the machine, a container's limits included.
namespace strata {

/// Physical cores: a second hardware thread on a core does not speed up vector arithmetic.
int usableCores();

/// Bytes that can be allocated without swapping.
std::int64_t availableMemory();

std::string processorName();

} // namespace strata
