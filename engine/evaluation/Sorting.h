#pragma once

#include "core/Progress.h"
#include "data/Inputs.h"

namespace strata {

/// Copies each sample's file into the subfolder of its label. Nothing is replaced: a name that is taken gets a number,
/// unless it is the very same file. Returns how many are there now. Throws std::filesystem::filesystem_error.
int copyIntoClassFolders(const std::vector<std::pair<InputOrigin, std::string>>& samples,
                         const std::filesystem::path& folder, const Progress& progress = {});

} // namespace strata
