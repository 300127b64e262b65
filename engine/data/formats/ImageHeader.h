#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace strata::data {

enum class ImageFormat { Png, Jpeg, Tiff, Bmp, Webp };

/// What must be known before an image is decoded, and what OpenCV does not tell.
struct ImageHeader {
    ImageFormat format = ImageFormat::Png;
    /// As stored. 0 where the header is damaged.
    std::int64_t width = 0;
    std::int64_t height = 0;
    /// EXIF's, from 1 to 8.
    int orientation = 1;
    bool isTruncated = false;
    /// The level that a grey PNG marks as transparent, on the scale of its decoded values.
    std::optional<int> transparentGrey;
    /// The offset and size of a PNG's colour profile. It is not applied, and libpng complains aloud of common ones.
    std::pair<std::int64_t, std::int64_t> profile;
    /// Whether a TIFF's colours are stored already multiplied by their alpha.
    bool isPremultiplied = false;
    /// OpenCV drops the alpha of a grey TIFF.
    bool isGreyTiffWithAlpha = false;
};

std::optional<ImageFormat> imageFormatOf(std::string_view head);

/// `bytes` is the whole file. None for another format.
std::optional<ImageHeader> readImageHeader(std::string_view bytes);

} // namespace strata::data
