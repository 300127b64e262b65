#include "data/formats/MaskWriting.h"

#include "core/Error.h"
#include "core/Files.h"
#include "data/formats/Bytes.h"
#include "data/formats/Codecs.h"
#include "data/formats/Nifti.h"
#include "data/formats/Palette.h"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace strata::data {
namespace {

std::string gzipOf(std::string& bytes)
{
    constexpr int gzipWindow = MAX_WBITS + 16;
    constexpr std::size_t piece = 1 << 20;
    z_stream stream{};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzipWindow, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_streamp)> ender(&stream, deflateEnd);
    std::string packed;
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    for (int status = Z_OK; status != Z_STREAM_END;) {
        const std::size_t left = bytes.size() - stream.total_in;
        packed.resize(stream.total_out + piece);
        stream.avail_in = std::min(left, piece);
        stream.next_out = reinterpret_cast<Bytef*>(&packed[stream.total_out]);
        stream.avail_out = piece;
        status = deflate(&stream, left <= piece ? Z_FINISH : Z_NO_FLUSH);
    }
    packed.resize(stream.total_out);
    return packed;
}

template <typename Voxel>
std::string labelVolume(std::string_view head, const Outline& outline, std::span<const MaskValue> values)
{
    std::string bytes = niftiLabelHeader(head, outline.geometry, outline.sizes, sizeof(Voxel));
    const std::size_t start = bytes.size();
    bytes.resize(start + outline.classes.size() * sizeof(Voxel));
    for (char* next = &bytes[start]; const PixelClass label : outline.classes) {
        const auto voxel = static_cast<Voxel>(values[label]);
        std::memcpy(next, &voxel, sizeof voxel);
        next += sizeof voxel;
    }
    return bytes;
}

} // namespace

void writePngMask(const std::filesystem::path& file, const Outline& outline)
{
    const auto [least, most] = std::ranges::minmax(outline.values);
    const int channels = isColour(most) ? 3 : 1;
    if (least < 0 || (channels == 1 && most > UINT16_MAX))
        throw InputError("{}: a PNG file cannot hold the masks' value {}.", file.string(), least < 0 ? least : most);
    Sample picture{.shape = {outline.sizes[1], outline.sizes[2], channels},
                   .white = channels == 1 && most > 255 ? 65535.0F : 255.0F};
    picture.values.reserve(elementCount(picture.shape));
    for (const PixelClass label : outline.classes) {
        for (int channel = 0; channel < channels; ++channel)
            picture.values.push_back(static_cast<float>(levelOf(outline.values[label], channel)));
    }

    static auto* const encode = moduleFunction<decltype(strataEncodePng)>(codecsModule, "strataEncodePng");
    std::string png;
    if (!encode(picture, png))
        throw std::runtime_error(file.string() + " cannot be encoded.");
    if (!outline.colours.empty() && most <= 255) {
        std::vector<MaskValue> palette(256);
        for (std::size_t label = 0; label < outline.values.size(); ++label)
            palette[outline.values[label]] = outline.colours[label];
        givePalette(png, palette);
    }
    writeFileAtomically(file, png);
}

void writeNiftiMask(const std::filesystem::path& file, const Outline& outline, const std::filesystem::path& source)
{
    std::vector<MaskValue> values(outline.values.begin(), outline.values.end());
    if (std::ranges::any_of(values, isColour))
        std::iota(values.begin(), values.end(), 0);
    const auto [least, most] = std::ranges::minmax(values);
    const std::string head = std::filesystem::is_regular_file(source) ? headOf(source, niftiHeadBytes) : "";
    std::string bytes;
    if (least >= 0 && most <= UINT8_MAX)
        bytes = labelVolume<std::uint8_t>(head, outline, values);
    else if (least >= INT16_MIN && most <= INT16_MAX)
        bytes = labelVolume<std::int16_t>(head, outline, values);
    else
        bytes = labelVolume<std::int32_t>(head, outline, values);
    if (file.extension() == ".gz")
        bytes = gzipOf(bytes);
    writeFileAtomically(file, bytes);
}

} // namespace strata::data
