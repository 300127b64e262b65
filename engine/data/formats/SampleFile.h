#pragma once

#include "data/formats/Sample.h"

#include <filesystem>
#include <string_view>

namespace strata::data {

/// Whether the name has the ending of an image, a NIfTI volume or a NumPy array.
bool hasSampleEnding(std::string_view name);
/// Whether a file that starts so is one of those.
bool isSampleFile(std::string_view head);

/// Reads a file that is one sample, by its content. An image comes upright and laid on white, as [H, W, 1] or in RGB.
/// A TIFF file with several pages is a volume.
/// With `enoughSide`, an image may be shrunk as long as both of its sides keep at least that many pixels.
/// Throws InputError, naming the file. For the last parameter, see Data::hasFormat1Conventions.
Sample readSampleFile(const std::filesystem::path& file, int enoughSide = 0, bool hasFormat1Conventions = false);

} // namespace strata::data
