#pragma once

#include "core/MaskValue.h"
#include "data/formats/ImageHeader.h"

#include <span>

/// OpenCV neither reads nor writes a palette's indices, so palettes are swapped in the file's bytes.
namespace strata::data {

/// Gives each index the grey of its own number, so that the image decodes to its indices. Returns the colours that they
/// had, or none if the image has no palette or just that one.
std::vector<MaskValue> takePalette(std::string& bytes, const ImageHeader& header);

/// Makes the levels of an 8-bit grey PNG file indices of these colours.
void givePalette(std::string& png, std::span<const MaskValue> colours);

} // namespace strata::data
