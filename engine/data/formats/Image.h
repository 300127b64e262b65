#pragma once

#include "data/formats/SampleFile.h"

namespace strata::data {

/// An image comes upright and laid on white, as [H, W, 1] or in RGB. The pages of a TIFF file are the slices of a
/// volume, or the channels that its description names. Throws InputError, naming the file.
Sample readImage(const std::filesystem::path& path, const ReadOptions& options);

} // namespace strata::data
