#include "data/formats/SampleFile.h"

#include "core/Error.h"
#include "data/formats/DicomSeries.h"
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
bool isImageOf(std::string_view head)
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

const SampleFormat* findSampleFormat(std::string_view head)
{
    // A DICOM file's preamble is free, and often makes it look like a TIFF file.
    const auto found = isDicom(head) ? std::ranges::find(sampleFormats(), "DICOM", &SampleFormat::title)
                                     : std::ranges::find_if(sampleFormats(), [&](const SampleFormat& format) {
                                           return format.recognises(head);
                                       });
    return found == sampleFormats().end() ? nullptr : &*found;
}

const SampleFormat& sampleFormatOf(const fs::path& path)
{
    const Bytes bytes = Bytes::plain(path);
    const std::string head = bytes.read(0, std::min<std::int64_t>(bytes.size(), formatHeadBytes));
    if (const SampleFormat* format = findSampleFormat(head))
        return *format;
    if (const SampleFormat* format = findSampleFormat(headOf(path, formatHeadBytes)); format && format->mayBeGzipped)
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
         .recognises = isNifti,
         .read = [](const fs::path& path, const ReadOptions& /*options*/) { return readNifti(path); },
         .mayBeGzipped = true,
         .readGeometry = readNiftiGeometry},
        {.title = "DICOM",
         .endings = {".dcm", ".dicom", ".ima"},
         .recognises = isDicom,
         .read = [](const fs::path& path,
                    const ReadOptions& /*options*/) { return dicomSeriesOf({&path, 1}, path).read(); },
         .readGeometry = [](const fs::path& path) { return dicomSeriesOf({&path, 1}, path).geometry(); }},
        {".npy", {".npy"}, isNpy, readNpySample}};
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
    return hasEndingOf(name, {});
}

bool hasEndingOf(std::string_view name, std::string_view title)
{
    // It is asked about every cell of a table, and so much fits in a string without an allocation.
    constexpr std::size_t longestEnding = 15;
    const std::string tail = lowerAscii(name.substr(name.size() - std::min(name.size(), longestEnding)));
    return std::ranges::any_of(sampleFormats(), [&](const SampleFormat& format) {
        return (title.empty() || format.title == title) &&
               std::ranges::any_of(format.endings, [&](std::string_view end) { return tail.ends_with(end); });
    });
}

std::string withoutEnding(const fs::path& path)
{
    fs::path rest = path;
    if (lowerAscii(rest.extension().native()) == ".gz")
        rest.replace_extension();
    const bool isNumber = rest.extension().native().find_first_not_of(".0123456789") == std::string::npos;
    return isNumber ? rest : rest.replace_extension();
}

bool isSampleFile(std::string_view head)
{
    return findSampleFormat(head) != nullptr;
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
