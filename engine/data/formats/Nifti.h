#pragma once

#include "data/formats/Sample.h"

#include <filesystem>
#include <string_view>

namespace strata::data {

/// Enough of a file for isNifti().
constexpr int niftiHeadBytes = 540;

bool isNifti(std::string_view head);

/// NIfTI-1 or -2, plain or gzip, with its slope and intercept applied. The shape is [k, j, i, channels], where the
/// channels are whatever further axes it has. Its orientation is that of the sform, or else of the qform.
Sample readNifti(const std::filesystem::path& file);

} // namespace strata::data
