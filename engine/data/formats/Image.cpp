#include "data/formats/Image.h"

#include "core/Error.h"
#include "core/Module.h"
#include "core/Text.h"
#include "data/formats/Array.h"
#include "data/formats/Codecs.h"
#include "data/formats/Limits.h"
#include "data/formats/Palette.h"
#include "data/formats/TiffStack.h"

#include <algorithm>

namespace strata::data {
namespace {

Sample decodeImage(std::string& bytes, ImageHeader header, const ReadOptions& options, const std::string& name)
{
    if (std::max(header.width, header.height) > maxImageSide || header.width * header.height > maxImagePixels) {
        throw InputError("{}: an image of {}×{} is past the limit of {} pixels, and {} on a side.", name, header.width,
                         header.height, formatCount(maxImagePixels), formatCount(maxImageSide));
    }
    if (header.isTruncated)
        throw InputError("{}: the image is truncated.", name);
    header.isMask = options.isMask;
    std::vector<MaskValue> palette = options.isMask ? takePalette(bytes, header) : std::vector<MaskValue>();
    bytes.erase(header.profile.first, header.profile.second);

    static auto* const decode = moduleFunction<decltype(strataDecodeImage)>(codecsModule, "strataDecodeImage");
    const std::int64_t shrink = options.enoughSide > 0 ? std::min(header.width, header.height) / options.enoughSide : 1;
    Sample sample;
    if (header.width == 0 || header.height == 0 || !decode(bytes, header, static_cast<int>(shrink), sample))
        throw InputError("{}: the image is damaged, or of a kind that cannot be decoded.", name);
    sample.palette = std::move(palette);
    if (shrink >= 2) {
        sample.fullSize = {static_cast<int>(header.height), static_cast<int>(header.width)};
        if (header.orientation > 4) // It was stored on its side.
            std::ranges::reverse(sample.fullSize);
    }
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

/// Copies a page to its own slice and channels of the stack's values.
void placePage(const Sample& page, std::int64_t number, const TiffStack& stack, std::vector<float>& values)
{
    const std::int64_t slice = stack.sliceOf(number);
    const std::int64_t channels = page.shape.back();
    const std::int64_t stride = channels * stack.channels;
    const std::int64_t cells = std::ssize(page.values) / channels;
    values.resize(std::max(std::ssize(values), (slice + 1) * cells * stride));
    float* to = &values[slice * cells * stride + stack.channelOf(number) * channels];
    for (std::int64_t cell = 0; cell < cells; ++cell) {
        for (std::int64_t channel = 0; channel < channels; ++channel)
            to[cell * stride + channel] = page.values[cell * channels + channel];
    }
}

Sample decodeTiff(std::string& bytes, const ReadOptions& options, const std::string& name)
{
    const std::vector<TiffDirectory> pages = pagesOf(bytes, name);
    const TiffStack stack = tiffStackOf(tiffDescription(bytes), pages, name);
    const auto decodePage = [&](const TiffDirectory& page) {
        startTiffAt(bytes, page);
        return decodeImage(bytes, readImageHeader(bytes).value_or(ImageHeader{}), options, name);
    };
    Sample first = decodePage(pages.front());
    if (pages.size() == 1)
        return first;

    std::vector<std::int64_t> sizes{first.shape[0], first.shape[1], first.shape[2] * stack.channels};
    if (stack.slices > 1)
        sizes.insert(sizes.begin(), stack.slices);
    Sample whole{.shape = checkedShape(sizes, name),
                 .white = first.white,
                 .endsInChannels = true,
                 .fullSize = first.fullSize,
                 .palette = first.palette};
    placePage(first, 0, stack, whole.values);
    for (std::int64_t at = 1; at < std::ssize(pages); ++at) {
        const Sample page = decodePage(pages[at]);
        if (page.shape != first.shape || page.white != first.white) {
            throw InputError("{}: its pages make no volume, as page {} differs from the first in {}. Save each page "
                             "as a file of its own.",
                             name, at + 1, page.shape == first.shape ? "bit depth" : "size or colours");
        }
        placePage(page, at, stack, whole.values);
    }
    return whole;
}

} // namespace

Sample readImage(const std::filesystem::path& path, const ReadOptions& options)
{
    const Bytes file = Bytes::plain(path);
    const std::string& name = file.name();
    if (file.size() > maxImageFileBytes)
        throw InputError("{}: the image is past the limit of {} for a file.", name, formatBytes(maxImageFileBytes));
    std::string bytes = file.read(0, file.size());
    ImageHeader header = readImageHeader(bytes).value_or(ImageHeader{});
    if (header.format == ImageFormat::Tiff && !options.hasFormat1Conventions)
        return decodeTiff(bytes, options, name);
    header.isDeepGreyTiffWithExtra = false;
    return decodeImage(bytes, header, options, name);
}

} // namespace strata::data
