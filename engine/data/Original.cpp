#include "data/Original.h"

#include "core/Error.h"
#include "data/formats/MaskWriting.h"
#include "data/formats/SampleFile.h"
#include "data/formats/Unicode.h"
#include "data/transforms/Fit.h"

#include <algorithm>
#include <cmath>

namespace strata {

Original Original::of(data::Sample sample, const Shape& input, std::string name, std::filesystem::path file)
{
    const std::optional<data::Extent> extent =
        sample.endsInChannels ? data::Extent::of(sample.shape) : data::extentFor(sample, input);
    if (!extent || (input.size() < 3 && !sample.endsInChannels))
        throw InputError("{}: it is no picture or volume.", name);
    Original original{.name = data::printable(name),
                      .file = std::move(file),
                      .geometry = std::move(sample.geometry),
                      .isScan = sample.kind == data::Sample::Kind::Scan,
                      .mask = {sample.mask.begin(), sample.mask.end()}};
    original.grid.extent = *extent;
    original.grid.values = std::move(sample.values);
    original.grid.white = sample.white;
    return original;
}

std::array<float, 2> Original::usualWindow() const
{
    if (!isScan && grid.white == 255)
        return {0, grid.white};
    constexpr std::size_t enough = 100'000;
    std::vector<float> some;
    for (std::size_t at = 0; at < grid.values.size(); at += (grid.values.size() / enough) | 1) {
        if (std::isfinite(grid.values[at]))
            some.push_back(grid.values[at]);
    }
    std::ranges::sort(some);
    if (some.empty() || some.front() == some.back())
        return {some.empty() ? 0 : some.front(), (some.empty() ? 0 : some.front()) + 1};
    const std::size_t tail = some[some.size() / 500] == some.rbegin()[some.size() / 500] ? 0 : some.size() / 500;
    return {some[tail], some[some.size() - 1 - tail]};
}

std::string Original::maskEnding() const
{
    return grid.size(data::Depth) > 1 || data::hasEndingOf(file.native(), "NIfTI") ? ".nii.gz" : ".png";
}

void Original::writeMask(const std::filesystem::path& to, std::vector<PixelClass> classes, const Data& resolved) const
{
    std::vector<MaskValue> values = resolved.maskValues;
    std::vector<MaskValue> colours = resolved.maskColours;
    if (std::ranges::count(classes, ignoredPixel) > 0) {
        std::ranges::replace(classes, ignoredPixel, static_cast<PixelClass>(values.size()));
        values.push_back(resolved.ignoredValue().value_or(values.front()));
        if (!colours.empty())
            colours.push_back(0);
    }
    const data::Outline outline{grid.extent.sizes, classes, values, colours, geometry};
    if (maskEnding() == ".png")
        data::writePngMask(to, outline);
    else
        data::writeNiftiMask(to, outline, file);
}

} // namespace strata
