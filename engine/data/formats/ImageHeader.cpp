#include "data/formats/ImageHeader.h"

#include "data/formats/Numbers.h"

#include <algorithm>
#include <map>
#include <set>

namespace strata::data {
namespace {

using namespace std::string_view_literals;
using std::endian;

/// Reads unsigned fields. What lies outside the bytes is 0 or empty, and no walk over a file outlasts that.
struct Fields {
    std::string_view bytes;
    endian order;

    std::int64_t size() const { return std::ssize(bytes); }
    std::int64_t at(std::int64_t offset, int width) const
    {
        const double number = numberAt(bytes, offset, {.size = width, .order = order}).value_or(0);
        return static_cast<std::int64_t>(std::min(number, 1e15));
    }
    std::string_view part(std::int64_t offset, std::int64_t length) const
    {
        return bytes.substr(std::min(offset, size()), std::max<std::int64_t>(length, 0));
    }
};

enum TiffTag {
    SubfileType = 254,
    OldSubfileType = 255,
    Width = 256,
    Height = 257,
    BitsPerSample = 258,
    Photometric = 262,
    ImageDescription = 270,
    Orientation = 274,
    SamplesPerPixel = 277,
    ColourMap = 320,
    ExtraSamples = 338
};

/// A TIFF file or an EXIF block, which has the same form.
struct TiffFields : Fields {
    explicit TiffFields(std::string_view file)
        : Fields{file, file.starts_with("MM") ? endian::big : endian::little},
          word(at(2, 2) == 43 ? 8 : 4),
          countBytes(word == 8 ? 8 : 2)
    {
    }

    std::int64_t firstDirectory() const { return at(word, word); }
    /// Where a directory's entries end, and the offset of the next directory stands.
    std::int64_t endOf(std::int64_t directory) const
    {
        return directory + countBytes + at(directory, countBytes) * (4 + 2 * word);
    }

    /// The whole numbers in a directory.
    std::map<std::int64_t, std::int64_t> tagsAt(std::int64_t directory) const
    {
        static const std::map<std::int64_t, int> widthOfType{{3, 2}, {4, 4}, {16, 8}};
        std::map<std::int64_t, std::int64_t> tags;
        const std::int64_t end = std::min(endOf(directory), size());
        for (std::int64_t entry = directory + countBytes; entry < end; entry += 4 + 2 * word) {
            if (const auto width = widthOfType.find(at(entry + 2, 2)); width != widthOfType.end())
                tags.emplace(at(entry, 2), at(entry + 4 + word, width->second));
        }
        return tags;
    }

    /// The text of a tag in a directory. One that is short stands in the place of its offset.
    std::string_view textAt(std::int64_t directory, TiffTag tag) const
    {
        const std::int64_t end = std::min(endOf(directory), size());
        for (std::int64_t entry = directory + countBytes; entry < end; entry += 4 + 2 * word) {
            if (at(entry, 2) != tag)
                continue;
            const std::int64_t length = at(entry + 4, word);
            return part(length <= word ? entry + 4 + word : at(entry + 4 + word, word), length);
        }
        return {};
    }

    /// The bytes of an offset, and of a directory's count of entries. BigTIFF has more of both.
    int word;
    int countBytes;
};

std::map<std::int64_t, std::int64_t> tiffTags(std::string_view bytes)
{
    const TiffFields fields(bytes.substr(bytes.starts_with("Exif\0\0"sv) ? 6 : 0));
    return fields.tagsAt(fields.firstDirectory());
}

int orientationIn(std::string_view exif)
{
    const std::int64_t orientation = tiffTags(exif)[Orientation];
    return orientation >= 1 && orientation <= 8 ? static_cast<int>(orientation) : 1;
}

void readTiff(std::string_view bytes, ImageHeader& header)
{
    auto tags = tiffTags(bytes);
    header.width = tags[Width];
    header.height = tags[Height];
    header.orientation = orientationIn(bytes);
    header.isPremultiplied = tags[ExtraSamples] == 1;
    header.isGreyTiffWithAlpha = tags[SamplesPerPixel] == 2 && tags[ExtraSamples] != 0;
    header.isDeepGreyTiffWithExtra = tags[SamplesPerPixel] == 2 && tags[BitsPerSample] == 16;
    constexpr int indexed = 3;
    const TiffFields fields(bytes);
    // It has three numbers for each colour.
    if (const std::string_view map = fields.textAt(fields.firstDirectory(), ColourMap);
        tags[Photometric] == indexed && !map.empty()) {
        header.paletteOffset = map.data() - bytes.data();
        header.paletteColours = std::ssize(map) / 3;
    }
}

void readPng(const Fields& fields, ImageHeader& header)
{
    header.width = fields.at(16, 4);
    header.height = fields.at(20, 4);
    const std::int64_t bits = fields.at(24, 1);
    const bool isGrey = fields.at(25, 1) == 0;
    header.isTruncated = true;
    for (std::int64_t chunk = 8; header.isTruncated && chunk + 12 <= fields.size(); chunk += fields.at(chunk, 4) + 12) {
        const std::string_view type = fields.part(chunk + 4, 4);
        header.isTruncated = type != "IEND";
        if (type == "iCCP")
            header.profile = {chunk, fields.at(chunk, 4) + 12};
        if (type == "PLTE" && fields.at(25, 1) == 3) {
            header.paletteOffset = chunk + 8;
            header.paletteColours = fields.at(chunk, 4) / 3;
        }
        if (type == "eXIf")
            header.orientation = orientationIn(fields.part(chunk + 8, fields.at(chunk, 4)));
        if (type == "tRNS" && isGrey && bits >= 1)
            header.transparentGrey = fields.at(chunk + 8, 2) * (bits < 8 ? 255 / ((1 << bits) - 1) : 1);
    }
}

void readJpeg(const Fields& fields, ImageHeader& header)
{
    enum Marker { FirstRestart = 0xD0, End = 0xD9, Exif = 0xE1, Fill = 0xFF };
    const auto startsFrame = [](std::int64_t marker) {
        return marker >> 4 == 0xC && (marker % 4 != 0 || marker == 0xC0);
    };

    header.isTruncated = true;
    for (std::size_t next = 2; (next = fields.bytes.find('\xFF', next)) != std::string_view::npos;) {
        const auto at = static_cast<std::int64_t>(next++);
        const std::int64_t marker = fields.at(at + 1, 1);
        if (marker == End) {
            header.isTruncated = false;
            return;
        }
        if (marker <= 1 || marker == Fill || (marker >= FirstRestart && marker < End))
            continue;
        const std::int64_t length = fields.at(at + 2, 2);
        if (startsFrame(marker) && header.width == 0) {
            header.height = fields.at(at + 5, 2);
            header.width = fields.at(at + 7, 2);
        }
        if (marker == Exif && fields.part(at + 4, 4) == "Exif")
            header.orientation = orientationIn(fields.part(at + 4, length - 2));
        next += 1 + length;
    }
}

void readBmp(const Fields& fields, ImageHeader& header)
{
    const bool isOldest = fields.at(14, 4) == 12;
    const auto unsign = [](std::int64_t size) { return std::abs(std::int64_t{static_cast<std::int32_t>(size)}); };
    header.width = isOldest ? fields.at(18, 2) : unsign(fields.at(18, 4));
    header.height = isOldest ? fields.at(20, 2) : unsign(fields.at(22, 4));
    if (const std::int64_t bits = fields.at(28, 2); !isOldest && bits <= 8) {
        header.paletteOffset = 14 + fields.at(14, 4);
        header.paletteColours = fields.at(46, 4) > 0 ? fields.at(46, 4) : 1 << bits;
    }
    const bool isCompressed = isOldest || fields.at(30, 4) == 1 || fields.at(30, 4) == 2;
    const std::int64_t rowBytes = std::max<std::int64_t>(header.width * fields.at(28, 2) / 8, 1);
    header.isTruncated = !isCompressed && (fields.size() - fields.at(10, 4)) / rowBytes < header.height;
}

void readWebp(const Fields& fields, ImageHeader& header)
{
    header.isTruncated = fields.at(4, 4) + 8 > fields.size();
    const std::string_view kind = fields.part(12, 4);
    if (kind == "VP8X") {
        header.width = (fields.at(24, 4) & 0xFFFFFF) + 1;
        header.height = (fields.at(26, 4) >> 8) + 1;
    } else if (kind == "VP8L") {
        header.width = (fields.at(21, 4) & 0x3FFF) + 1;
        header.height = (fields.at(21, 4) >> 14 & 0x3FFF) + 1;
    } else {
        header.width = fields.at(26, 2) & 0x3FFF;
        header.height = fields.at(28, 2) & 0x3FFF;
    }
    for (std::int64_t chunk = 12; chunk < fields.size(); chunk += 8 + (fields.at(chunk + 4, 4) + 1) / 2 * 2) {
        if (fields.part(chunk, 4) == "EXIF")
            header.orientation = orientationIn(fields.part(chunk + 8, fields.at(chunk + 4, 4)));
    }
}

} // namespace

std::optional<ImageFormat> imageFormatOf(std::string_view head)
{
    if (head.starts_with("\x89PNG\r\n\x1A\n"))
        return ImageFormat::Png;
    if (head.starts_with("\xFF\xD8\xFF"))
        return ImageFormat::Jpeg;
    for (const std::string_view magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
        if (head.starts_with(magic))
            return ImageFormat::Tiff;
    }
    if (head.starts_with("BM") && head.size() >= 18 && head.substr(15, 3) == "\0\0\0"sv)
        return ImageFormat::Bmp;
    if (head.starts_with("RIFF") && head.size() >= 12 && head.substr(8, 4) == "WEBP")
        return ImageFormat::Webp;
    return std::nullopt;
}

std::optional<ImageHeader> readImageHeader(std::string_view bytes)
{
    const std::optional<ImageFormat> format = imageFormatOf(bytes);
    if (!format)
        return std::nullopt;
    ImageHeader header{.format = *format};
    switch (*format) {
    case ImageFormat::Png: readPng({bytes, endian::big}, header); break;
    case ImageFormat::Jpeg: readJpeg({bytes, endian::big}, header); break;
    case ImageFormat::Tiff: readTiff(bytes, header); break;
    case ImageFormat::Bmp: readBmp({bytes, endian::little}, header); break;
    case ImageFormat::Webp: readWebp({bytes, endian::little}, header); break;
    }
    return header;
}

std::optional<std::vector<TiffDirectory>> tiffDirectories(std::string_view bytes)
{
    constexpr std::int64_t reducedOrMask = 0b101;
    constexpr std::int64_t oldReduced = 2;
    const TiffFields fields(bytes);
    std::vector<TiffDirectory> directories;
    std::set<std::int64_t> visited{0};
    std::int64_t walked = 0;
    for (std::int64_t at = fields.firstDirectory(); visited.insert(at).second;
         at = fields.at(fields.endOf(at), fields.word)) {
        // Directories that add up to more than the file overlap, and could take for ever.
        walked += fields.endOf(at) - at;
        if (fields.endOf(at) > fields.size() || walked > fields.size())
            return std::nullopt;
        auto tags = fields.tagsAt(at);
        directories.push_back(
            {.offset = at,
             .width = tags[Width],
             .height = tags[Height],
             .samplesPerPixel = std::max<std::int64_t>(tags[SamplesPerPixel], 1),
             .isAuxiliary = (tags[SubfileType] & reducedOrMask) != 0 || tags[OldSubfileType] == oldReduced});
    }
    return directories;
}

std::string_view tiffDescription(std::string_view bytes)
{
    const TiffFields fields(bytes);
    return fields.textAt(fields.firstDirectory(), ImageDescription);
}

void startTiffAt(std::string& bytes, const TiffDirectory& directory)
{
    const TiffFields fields(bytes);
    for (int byte = 0; byte < fields.word; ++byte) {
        const int place = fields.order == endian::little ? byte : fields.word - 1 - byte;
        bytes.at(fields.word + place) = static_cast<char>(directory.offset >> 8 * byte);
    }
}

} // namespace strata::data
