#include "data/formats/Palette.h"

#include <zlib.h>

#include <algorithm>

namespace strata::data {
namespace {

/// A PNG chunk is its length, its type, its data and a checksum of the last two.
constexpr std::int64_t chunkWord = 4;

void putWord(std::string& png, std::int64_t offset, std::uint64_t word)
{
    for (int byte = 0; byte < chunkWord; ++byte)
        png.at(offset + byte) = static_cast<char>(word >> 8 * (chunkWord - 1 - byte));
}

/// The offset and size are those of the chunk's data.
void sealChunk(std::string& png, std::int64_t offset, std::int64_t size)
{
    putWord(png, offset - 2 * chunkWord, size);
    putWord(png, offset + size, crc32_z(0, reinterpret_cast<Bytef*>(&png[offset - chunkWord]), chunkWord + size));
}

} // namespace

std::vector<MaskValue> takePalette(std::string& bytes, const ImageHeader& header)
{
    const std::int64_t count = header.paletteColours;
    const bool isTiff = header.format == ImageFormat::Tiff;
    const bool isPng = header.format == ImageFormat::Png;
    const std::int64_t size = isTiff ? 6 * count : isPng ? 3 * count + chunkWord : 4 * count;
    if (count == 0 || count > 256 || header.paletteOffset + size > std::ssize(bytes))
        return {};

    const auto exchange = [&](int index, int channel) {
        // TIFF has a table of 16 bits for each channel, and BMP has blue first and a spare byte.
        const std::int64_t place = isTiff  ? 2 * (channel * count + index)
                                   : isPng ? 3 * index + channel
                                           : 4 * index + 2 - channel;
        char* level = &bytes[header.paletteOffset + place];
        const int old = static_cast<unsigned char>(level[isTiff && bytes.starts_with("II") ? 1 : 0]);
        std::fill_n(level, isTiff ? 2 : 1, static_cast<char>(index));
        return old;
    };
    std::vector<MaskValue> colours(count);
    bool isPlainGrey = true;
    for (int index = 0; index < count; ++index) {
        colours[index] = maskValueOf(exchange(index, 0), exchange(index, 1), exchange(index, 2));
        isPlainGrey = isPlainGrey && colours[index] == index;
    }
    if (isPng)
        sealChunk(bytes, header.paletteOffset, 3 * count);
    return isPlainGrey ? std::vector<MaskValue>() : colours;
}

void givePalette(std::string& png, std::span<const MaskValue> colours)
{
    constexpr std::int64_t headerStart = 16;
    constexpr std::int64_t headerSize = 13;
    constexpr std::int64_t colourType = 25;
    constexpr char indexed = 3;
    png.at(colourType) = indexed;
    sealChunk(png, headerStart, headerSize);

    std::string chunk = "sizePLTE";
    for (const MaskValue colour : colours) {
        for (int channel = 0; channel < 3; ++channel)
            chunk += static_cast<char>(levelOf(colour, channel));
    }
    sealChunk(chunk.append(chunkWord, '\0'), 2 * chunkWord, 3 * std::ssize(colours));
    png.insert(headerStart + headerSize + chunkWord, chunk);
}

} // namespace strata::data
