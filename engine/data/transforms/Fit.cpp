#include "data/transforms/Fit.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace strata::data {
namespace {

Grid withChannels(const Grid& grid, int channels)
{
    Grid result({grid.extent.sizes, channels}, grid.white);
    for (std::int64_t cell = 0; cell < grid.extent.cells(); ++cell) {
        if (channels == 1)
            result.values[cell] = luminance(&grid.values[3 * cell]);
        else
            std::fill_n(&result.values[3 * cell], 3, grid.values[cell]);
    }
    return result;
}

int scaled(int size, double factor, int most)
{
    return static_cast<int>(std::clamp<double>(std::round(size * factor), 1, most));
}

/// The least and the greatest factor that brings one of the axes to the target.
std::ranges::minmax_result<double> factorsTo(const std::array<int, 3>& target, const std::array<int, 3>& sizes)
{
    std::vector<double> factors;
    for (const Axis axis : allAxes) {
        if (target[axis] > 1 || sizes[axis] > 1)
            factors.push_back(static_cast<double>(target[axis]) / sizes[axis]);
    }
    return factors.empty() ? std::ranges::minmax_result<double>{1, 1} : std::ranges::minmax(factors);
}

void reshape(LoadedSample& sample, const std::array<int, 3>& target, Fit fit, float black)
{
    const Grid& grid = sample.input;
    std::array<int, 3> sizes = target;
    std::array<int, 3> start{};
    if (fit == Fit::Crop) {
        for (const Axis axis : allAxes) {
            sizes[axis] = scaled(target[axis], 1 / factorsTo(target, grid.extent.sizes).max, grid.size(axis));
            start[axis] = (grid.size(axis) - sizes[axis]) / 2;
        }
        sample.cut(start, sizes);
        sample.resize(target);
        return;
    }
    if (fit == Fit::Letterbox) {
        const Box box = letterboxOf(grid.extent.sizes, target);
        std::ranges::transform(box.start, start.begin(), std::negate());
        sample.resize(box.sizes);
        sample.cut(start, target, {.colour = {black}});
        return;
    }
    if (isForLines(fit))
        sizes[Width] = scaled(grid.size(Width), static_cast<double>(target[Height]) / grid.size(Height), target[Width]);
    sample.resize(sizes);
}

} // namespace

Fit fitNamed(std::string_view name)
{
    static const std::map<std::string_view, Fit> fits{{"stretch", Fit::Stretch},     {"crop", Fit::Crop},
                                                      {"letterbox", Fit::Letterbox}, {"pad", Fit::Pad},
                                                      {"mirror", Fit::Mirror},       {"patches", Fit::Patches}};
    return fits.at(name);
}

std::optional<Extent> extentFor(const Sample& sample, const Shape& input)
{
    if (std::ssize(sample.values) == elementCount(input) &&
        (sample.shape.size() <= 1 || input.size() == 1 || sample.shape == input ||
         (sample.shape.size() != input.size() && squeezed(sample.shape) == squeezed(input))))
        return Extent::of(input);

    Shape shape = sample.shape;
    const bool isPicture = input.size() > 2;
    if (sample.kind == Sample::Kind::Scan && input.size() == 3 && shape.size() == 4) { // One slice is a picture.
        if (const auto thin = std::find(shape.begin(), shape.end() - 1, 1); thin != shape.end() - 1)
            shape.erase(thin);
    }
    if (shape.size() + 1 == input.size() && !sample.endsInChannels && (isPicture || input.back() == 1))
        shape.push_back(1);
    if (shape.size() != input.size() || shape.size() < 2)
        return std::nullopt;
    const auto isGreyOrColour = [](int channels) { return channels == 1 || channels == 3; };
    if (shape.back() == input.back() || (isPicture && isGreyOrColour(shape.back()) && isGreyOrColour(input.back())))
        return Extent::of(shape);
    return std::nullopt;
}

Box letterboxOf(const std::array<int, 3>& sizes, const std::array<int, 3>& target)
{
    Box box;
    for (const Axis axis : allAxes) {
        box.sizes[axis] = scaled(sizes[axis], factorsTo(target, sizes).min, target[axis]);
        box.start[axis] = (target[axis] - box.sizes[axis]) / 2;
    }
    return box;
}

std::array<int, 3> uncroppedSizes(const std::array<int, 3>& sizes, const std::array<int, 3>& target)
{
    constexpr int mostWindows = 64;
    std::array<int, 3> whole = sizes;
    for (const Axis axis : allAxes) {
        if (target[axis] > 1 || sizes[axis] > 1)
            whole[axis] = scaled(sizes[axis], factorsTo(target, sizes).max, mostWindows * target[axis]);
    }
    return whole;
}

LoadedSample fitted(LoadedSample sample, const Extent& target, Fit fit, float black)
{
    Grid& grid = sample.input;
    if (grid.extent == target)
        return sample;
    const bool isBytes = holdsBytes(grid);
    if (grid.extent.channels > target.channels)
        grid = withChannels(grid, 1);
    if (grid.extent.sizes != target.sizes)
        reshape(sample, target.sizes, fit, black);
    // 8-bit pixels stay 8-bit pixels, so that the cache can hold them as bytes and change nothing.
    if (isBytes) {
        for (float& value : grid.values)
            value = std::rint(std::clamp(value, 0.0F, 255.0F));
    }
    if (grid.extent.channels < target.channels)
        grid = withChannels(grid, 3);
    return sample;
}

} // namespace strata::data
