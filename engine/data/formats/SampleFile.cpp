#include "data/formats/SampleFile.h"

#include "core/Error.h"
#include "data/formats/Image.h"
#include "data/formats/ImageHeader.h"
#include "data/formats/Nifti.h"
#include "data/formats/Npy.h"
#include "data/formats/Unicode.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace strata::data {
namespace {

namespace fs = std::filesystem;

static_assert(formatHeadBytes >= niftiHeadBytes);

template <ImageFormat Format>
bool isImageOf(const fs::path& /*path*/, std::string_view head)
{
    return imageFormatOf(head) == Format;
}

Sample readNpySample(const fs::path& path, const ReadOptions& /*options*/)
{
    const Array array = openNpy(Bytes::plain(path));
    if (array.holds == Array::Holds::Texts)
        throw InputError("{}: it holds texts, not numbers.", array.bytes.name());
    return array.asOneItem().sample(0);
}

const SampleFormat* findSampleFormat(const fs::path& path, std::string_view head)
{
    const auto found = std::ranges::find_if(sampleFormats(),
                                            [&](const SampleFormat& format) { return format.recognises(path, head); });
    return found == sampleFormats().end() ? nullptr : &*found;
}

const SampleFormat& sampleFormatOf(const fs::path& path)
{
    std::error_code unreadable;
    if (const SampleFormat* format = fs::is_directory(path, unreadable) ? findSampleFormat(path, {}) : nullptr)
        return *format;
    const Bytes bytes = Bytes::plain(path);
    const std::string head = bytes.read(0, std::min<std::int64_t>(bytes.size(), formatHeadBytes));
    if (const SampleFormat* format = findSampleFormat(path, head))
        return *format;
    if (const SampleFormat* format = findSampleFormat(path, headOf(path, formatHeadBytes));
        format && format->mayBeGzipped)
        return *format;
    if (head.empty())
        throw InputError("{}: the file is empty.", bytes.name());
    throw InputError("{}: this is {}not {}.", bytes.name(), head.starts_with("GIF8") ? "a GIF, " : "",
                     sampleFormatTitles());
}

} // namespace

const std::vector<SampleFormat>& sampleFormats()
{
    static const std::vector<SampleFormat> formats{
        {"PNG", {".png"}, isImageOf<ImageFormat::Png>, readImage},
        {"JPEG", {".jpg", ".jpeg", ".jpe", ".jfif"}, isImageOf<ImageFormat::Jpeg>, readImage},
        {"TIFF", {".tif", ".tiff"}, isImageOf<ImageFormat::Tiff>, readImage},
        {"BMP", {".bmp"}, isImageOf<ImageFormat::Bmp>, readImage},
        {"WebP", {".webp"}, isImageOf<ImageFormat::Webp>, readImage},
        {.title = "NIfTI",
         .endings = {".nii", ".nii.gz"},
         .recognises = [](const fs::path& /*path*/, std::string_view head) { return isNifti(head); },
         .read = [](const fs::path& path, const ReadOptions& /*options*/) { return readNifti(path); },
         .mayBeGzipped = true,
         .readGeometry = readNiftiGeometry},
        {".npy", {".npy"}, [](const fs::path& /*path*/, std::string_view head) { return isNpy(head); }, readNpySample}};
    return formats;
}

std::string sampleFormatTitles()
{
    std::vector<std::string_view> titles(sampleFormats().size());
    std::ranges::transform(sampleFormats(), titles.begin(), &SampleFormat::title);
    return fmt::format("{} or {}", fmt::join(titles.begin(), titles.end() - 1, ", "), titles.back());
}

bool hasSampleEnding(std::string_view name)
{
    // It is asked about every cell of a table, and so much fits in a string without an allocation.
    constexpr std::size_t longestEnding = 15;
    const std::string tail = lowerAscii(name.substr(name.size() - std::min(name.size(), longestEnding)));
    return std::ranges::any_of(sampleFormats(), [&](const SampleFormat& format) {
        return std::ranges::any_of(format.endings, [&](std::string_view end) { return tail.ends_with(end); });
    });
}

std::string withoutEnding(const fs::path& path)
{
    fs::path rest = path;
    if (lowerAscii(rest.extension().native()) == ".gz")
        rest.replace_extension();
    return rest.replace_extension();
}

bool isSampleFile(const fs::path& path, std::string_view head)
{
    return findSampleFormat(path, head) != nullptr;
}

Sample readSampleFile(const fs::path& path, const ReadOptions& options)
{
    return sampleFormatOf(path).read(path, options);
}

Geometry readSampleGeometry(const fs::path& path)
{
    const SampleFormat& format = sampleFormatOf(path);
    return format.readGeometry ? format.readGeometry(path) : Geometry();
}

} // namespace strata::data
