#include "data/formats/Mask.h"

#include "core/Error.h"
#include "data/formats/Bytes.h"
#include "data/formats/ImageHeader.h"
#include "data/formats/SampleFile.h"

#include <algorithm>
#include <cmath>

namespace strata::data {
namespace {

MaskValue wholeMaskValue(float stored, const std::string& name)
{
    // A NIfTI file's slope may leave a label a little off.
    constexpr float rounding = 0.01F;
    const float whole = std::rint(stored);
    if (std::isnan(stored) || std::abs(stored - whole) > rounding || std::abs(whole) >= firstColour) {
        throw InputError("{}: it holds {:.4g}, but a mask holds whole numbers. Resize masks by the nearest pixel.",
                         name, stored);
    }
    return static_cast<MaskValue>(whole);
}

MaskValue colourAt(const float* rgb, float white)
{
    if (rgb[0] == rgb[1] && rgb[1] == rgb[2])
        return static_cast<MaskValue>(rgb[0]);
    const auto level = [&](int channel) { return static_cast<int>(rgb[channel]) >> (white > 255 ? 8 : 0); };
    return maskValueOf(level(0), level(1), level(2));
}

} // namespace

Mask Mask::inColours() &&
{
    for (MaskValue& value : values)
        value = value >= 0 && value < std::ssize(palette) ? palette[value] : value;
    palette.clear();
    return std::move(*this);
}

ValueCounts countValues(const Mask& mask)
{
    ValueCounts counts;
    std::array<std::int64_t, 256> ofBytes{};
    for (auto run = mask.values.begin(), end = run; run != mask.values.end(); run = end) {
        const MaskValue value = *run;
        end = std::find_if(run, mask.values.end(), [=](MaskValue other) { return other != value; });
        (value >= 0 && value < std::ssize(ofBytes) ? ofBytes[value] : counts[value]) += end - run;
    }
    for (MaskValue value = 0; value < std::ssize(ofBytes); ++value) {
        if (ofBytes[value] > 0)
            counts[value] = ofBytes[value];
    }
    return counts;
}

Mask maskOf(const Sample& sample, const std::string& name)
{
    Mask mask{.sizes = sample.shape, .palette = sample.palette, .geometry = sample.geometry};
    const int channels = sample.endsInChannels ? sample.shape.back() : 1;
    if (sample.endsInChannels)
        mask.sizes.pop_back();
    if (channels != 1 && (channels != 3 || sample.kind == Sample::Kind::Scan || sample.white == 1))
        throw InputError("{}: it has {} channels, but a mask has one value or colour for each pixel.", name, channels);
    mask.values.resize(sample.values.size() / channels);
    for (std::size_t at = 0; at < mask.values.size(); ++at) {
        mask.values[at] =
            channels == 1 ? wholeMaskValue(sample.values[at], name) : colourAt(&sample.values[3 * at], sample.white);
    }
    return mask;
}

Mask readMaskFile(const std::filesystem::path& file)
{
    Mask mask = maskOf(readSampleFile(file, {.isMask = true}), file.string());
    mask.isJpeg = imageFormatOf(headOf(file, formatHeadBytes)) == ImageFormat::Jpeg;
    return mask;
}

} // namespace strata::data
