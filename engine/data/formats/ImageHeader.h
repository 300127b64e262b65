#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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
    /// OpenCV cuts a 16-bit grey TIFF to 8 bits if it has a second channel, be that alpha or not.
    bool isDeepGreyTiffWithExtra = false;
    /// Where the palette starts, and how many colours it has. 0 without one.
    std::int64_t paletteOffset = 0;
    std::int64_t paletteColours = 0;
    /// See ReadOptions::isMask.
    bool isMask = false;
};

std::optional<ImageFormat> imageFormatOf(std::string_view head);

/// `bytes` is the whole file. None for another format.
std::optional<ImageHeader> readImageHeader(std::string_view bytes);

/// One of the images in a TIFF file.
struct TiffDirectory {
    std::int64_t offset = 0;
    std::int64_t width = 0;
    std::int64_t height = 0;
    std::int64_t samplesPerPixel = 1;
    /// Marked as a thumbnail, a level of a pyramid or a transparency mask.
    bool isAuxiliary = false;
};

/// In the file's order. None if their chain leads out of the file.
std::optional<std::vector<TiffDirectory>> tiffDirectories(std::string_view bytes);

/// The text that describes a TIFF file's first image. Empty if there is none.
std::string_view tiffDescription(std::string_view bytes);

/// Makes one of a TIFF file's images its first, which is the one that is decoded.
void startTiffAt(std::string& bytes, const TiffDirectory& directory);

} // namespace strata::data
