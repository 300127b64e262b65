#pragma once

#include "runs/store/RunLock.h"

#include <filesystem>

/// A folder becomes a run when its run.json is written. What a run leaves that is killed, or finds the disk full,
/// before that is a false start. It holds no work of its own, so a new run may take its place.
namespace strata {

/// Throws InputError unless a new run can go to this path: a run is never written over anything.
void requireFreeFolder(const std::filesystem::path& folder);

/// Makes the folder of a new run, or empties a false start, and marks it as starting. Throws InputError if it is not
/// free, and std::system_error if it cannot be written.
RunLock claimFolder(const std::filesystem::path& folder);

/// Takes that mark away, once run.json is there.
void completeStart(const std::filesystem::path& folder);

} // namespace strata
