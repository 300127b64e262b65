#include "data/formats/SampleFile.h"

#include "core/Error.h"
#include "core/Module.h"
#include "core/Text.h"
#include "data/codecs/Codecs.h"
#include "data/formats/Nifti.h"
#include "data/formats/Npy.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <array>

namespace strata::data {
namespace {

Sample readImage(const Bytes& file, int enoughSide)
{
    const std::string& name = file.name();
    if (file.size() > maxImageFileBytes)
        throw InputError("{}: the image is past the limit of {} for a file.", name, formatBytes(maxImageFileBytes));
    std::string bytes = file.read(0, file.size());
    const ImageHeader header = readImageHeader(bytes).value_or(ImageHeader{});
    if (std::max(header.width, header.height) > maxImageSide || header.width * header.height > maxImagePixels) {
        throw InputError("{}: an image of {}×{} is past the limit of {} pixels, and {} on a side.", name, header.width,
                         header.height, formatCount(maxImagePixels), formatCount(maxImageSide));
    }
    if (header.isTruncated)
        throw InputError("{}: the image is truncated.", name);
    bytes.erase(header.profile.first, header.profile.second);

    static auto* const decode = moduleFunction<decltype(strataDecodeImage)>(codecsModule, "strataDecodeImage");
    const std::int64_t shrink = enoughSide > 0 ? std::min(header.width, header.height) / enoughSide : 1;
    Sample sample;
    if (header.width == 0 || header.height == 0 || !decode(bytes, header, static_cast<int>(shrink), sample))
        throw InputError("{}: the image is damaged, or of a kind that cannot be decoded.", name);
    return sample;
}

} // namespace

bool hasSampleEnding(std::string_view name)
{
    constexpr std::array endings{".png",  ".jpg", ".jpeg", ".jpe", ".jfif",   ".tif",
                                 ".tiff", ".bmp", ".webp", ".nii", ".nii.gz", ".npy"};
    const std::string tail = lowerAscii(name.substr(name.size() - std::min<std::size_t>(name.size(), 8)));
    return std::ranges::any_of(endings, [&](const char* ending) { return tail.ends_with(ending); });
}

bool isSampleFile(std::string_view head)
{
    return imageFormatOf(head) || isNifti(head) || isNpy(head);
}

Sample readSampleFile(const std::filesystem::path& file, int enoughSide)
{
    const Bytes bytes = Bytes::plain(file);
    const std::string start = bytes.read(0, std::min<std::int64_t>(bytes.size(), 32));
    if (imageFormatOf(start))
        return readImage(bytes, enoughSide);
    if (isNpy(start)) {
        const Array array = openNpy(bytes);
        if (array.holds == Array::Holds::Texts)
            throw InputError("{}: it holds texts, not numbers.", bytes.name());
        return array.asOneItem().sample(0);
    }
    if (isNifti(headOf(file, niftiHeadBytes)))
        return readNifti(file);
    if (start.empty())
        throw InputError("{}: the file is empty.", bytes.name());
    throw InputError("{}: this is {}not PNG, JPEG, TIFF, BMP, WebP, NIfTI or .npy.", bytes.name(),
                     start.starts_with("GIF8") ? "a GIF, " : "");
}

} // namespace strata::data
