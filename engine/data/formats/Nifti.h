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
Geometry readNiftiGeometry(const std::filesystem::path& file);

/// See Geometry::orientation. It is empty if the matrix is degenerate.
std::string orientationOf(const Affine& toWorld);

/// All that comes before the voxels of a label volume, which are whole numbers of 1, 2 or 4 bytes in this machine's
/// order; the first kind has no sign. It lies just where the NIfTI file that starts with `head` does, and has none of
/// its texts. Where `head` is not of such a file, it goes by `geometry` and by `sizes`, as [D, H, W].
std::string niftiLabelHeader(std::string_view head, const Geometry& geometry, const std::array<int, 3>& sizes,
                             int voxelBytes);

} // namespace strata::data
