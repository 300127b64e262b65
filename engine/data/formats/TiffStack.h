#pragma once

#include "data/formats/ImageHeader.h"

#include <span>

namespace strata::data {

/// What the pages of a TIFF file stand for. Time points count as slices.
struct TiffStack {
    std::int64_t slices = 1;
    /// How many pages one slice has.
    std::int64_t channels = 1;
    /// Whether a slice's pages follow each other. Otherwise a channel's do.
    bool isInterleaved = true;

    std::int64_t sliceOf(std::int64_t page) const { return isInterleaved ? page / channels : page % slices; }
    std::int64_t channelOf(std::int64_t page) const { return isInterleaved ? page % channels : page / slices; }
};

/// Reads the description of an ImageJ hyperstack or an OME-TIFF file. With any other, each page is a slice. Throws
/// InputError if the stack has both depth and time, or if its channels do not add up to its pages.
TiffStack tiffStackOf(std::string_view description, std::span<const TiffDirectory> pages, const std::string& name);

} // namespace strata::data
