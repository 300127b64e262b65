#pragma once

#include "core/Module.h"
#include "data/formats/ImageHeader.h"
#include "data/formats/Sample.h"

/// All use of OpenCV. Its codecs load a hundred other libraries, which a run on arrays should not wait for, so this is
/// a module: reach these functions through moduleFunction().
namespace strata::data {

constexpr const char* codecsModule = "codecs";

/// Gives the image upright and laid on white, with each side divided by `shrink`. False if it cannot be decoded.
STRATA_MODULE_EXPORT bool strataDecodeImage(std::string_view bytes, const ImageHeader& header, int shrink,
                                            Sample& sample);

/// Encodes a picture as PNG, in 16 bits if its white is above 255. False if that fails.
STRATA_MODULE_EXPORT bool strataEncodePng(const Sample& picture, std::string& bytes);

/// How a line of text is drawn. Sizes are in pixels, and grey levels from 0 to 255.
struct LineStyle {
    int height = 32;
    int width = 32;
    double margin = 0;
    /// From one character to the next.
    double pitch = 16;
    /// Of a capital letter.
    double letterHeight = 16;
    /// Any number picks one of the fonts.
    int font = 0;
    int paper = 255;
    int ink = 0;
};

/// Draws printable ASCII, as a grey image.
STRATA_MODULE_EXPORT void strataDrawLine(std::string_view text, const LineStyle& style, Sample& sample);

} // namespace strata::data
