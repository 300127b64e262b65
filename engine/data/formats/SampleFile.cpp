#include "data/formats/SampleFile.h"

#include "core/Error.h"
#include "core/Module.h"
#include "core/Text.h"
#include "data/formats/Codecs.h"
#include "data/formats/Nifti.h"
#include "data/formats/Npy.h"
#include "data/formats/Unicode.h"

#include <algorithm>
#include <array>

namespace strata::data {
namespace {

Sample decodeImage(std::string& bytes, const ImageHeader& header, int enoughSide, const std::string& name)
{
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

/// Not every program marks its thumbnails and pyramid levels, so those are also known by having half the size or less.
std::vector<TiffDirectory> pagesOf(std::string_view bytes, const std::string& name)
{
    std::optional<std::vector<TiffDirectory>> pages = tiffDirectories(bytes);
    if (!pages || pages->empty())
        throw InputError("{}: the image is truncated or damaged.", name);
    if (!std::ranges::all_of(*pages, &TiffDirectory::isAuxiliary))
        std::erase_if(*pages, [](const TiffDirectory& page) { return page.isAuxiliary; });
    const TiffDirectory full = std::ranges::max(*pages, {}, &TiffDirectory::width);
    std::erase_if(*pages, [&](const TiffDirectory& page) {
        return page.width < full.width && 2 * page.width <= full.width + 1 && 2 * page.height <= full.height + 1;
    });
    return std::move(*pages);
}

Sample decodeTiff(std::string& bytes, int enoughSide, const std::string& name)
{
    const std::vector<TiffDirectory> pages = pagesOf(bytes, name);
    const auto decodePage = [&](const TiffDirectory& page) {
        startTiffAt(bytes, page);
        return decodeImage(bytes, readImageHeader(bytes).value_or(ImageHeader{}), enoughSide, name);
    };
    Sample volume = decodePage(pages.front());
    if (pages.size() == 1)
        return volume;

    const Shape slice = volume.shape;
    volume.kind = Sample::Kind::Array;
    volume.shape = checkedShape(std::vector<std::int64_t>{std::ssize(pages), slice[0], slice[1], slice[2]}, name);
    for (std::size_t at = 1; at < pages.size(); ++at) {
        const Sample page = decodePage(pages[at]);
        if (page.shape != slice || page.white != volume.white) {
            throw InputError("{}: its pages make no volume, as page {} differs from the first in {}. Save each page "
                             "as a file of its own.",
                             name, at + 1, page.shape == slice ? "bit depth" : "size or colours");
        }
        volume.values.insert(volume.values.end(), page.values.begin(), page.values.end());
    }
    return volume;
}

Sample readImage(const Bytes& file, int enoughSide, bool hasFormat1Conventions)
{
    const std::string& name = file.name();
    if (file.size() > maxImageFileBytes)
        throw InputError("{}: the image is past the limit of {} for a file.", name, formatBytes(maxImageFileBytes));
    std::string bytes = file.read(0, file.size());
    ImageHeader header = readImageHeader(bytes).value_or(ImageHeader{});
    if (header.format == ImageFormat::Tiff && !hasFormat1Conventions)
        return decodeTiff(bytes, enoughSide, name);
    header.isDeepGreyTiffWithExtra = false;
    return decodeImage(bytes, header, enoughSide, name);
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

Sample readSampleFile(const std::filesystem::path& file, int enoughSide, bool hasFormat1Conventions)
{
    const Bytes bytes = Bytes::plain(file);
    const std::string start = bytes.read(0, std::min<std::int64_t>(bytes.size(), 32));
    if (imageFormatOf(start))
        return readImage(bytes, enoughSide, hasFormat1Conventions);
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
