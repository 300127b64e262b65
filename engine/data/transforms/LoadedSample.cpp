#include "data/transforms/LoadedSample.h"

#include "core/Error.h"
#include "core/Text.h"

#include <cmath>
#include <string_view>
#include <utility>

namespace strata::data {
namespace {

Border targetBorder(const Border& ofInput)
{
    return {.kind = ofInput.kind, .colour = {unlabelledCell}};
}

/// The letters go i, j, k, which is from the last axis to the first.
char& letterOf(std::string& orientation, Axis axis)
{
    return orientation.at(2 - static_cast<std::size_t>(axis));
}

void reverseLetter(std::string& orientation, Axis axis)
{
    constexpr std::string_view ends = "RLAPSI";
    if (!orientation.empty())
        letterOf(orientation, axis) = ends.at(ends.find(letterOf(orientation, axis)) ^ 1U);
}

void swapLetters(std::string& orientation, Axis first, Axis second)
{
    if (!orientation.empty())
        std::swap(letterOf(orientation, first), letterOf(orientation, second));
}

void rotateGeometry(Geometry& geometry, double radians, double zoom)
{
    const double cosine = std::cos(radians);
    const double sine = std::sin(radians);
    const double down = geometry.spacing[Height] / zoom;
    const double across = geometry.spacing[Width] / zoom;
    const bool isKnown = down > 0 && across > 0;
    geometry.spacing[Height] = isKnown ? std::hypot(cosine * down, sine * across) : 0;
    geometry.spacing[Width] = isKnown ? std::hypot(sine * down, cosine * across) : 0;

    if (std::abs(sine) > std::abs(cosine)) {
        swapLetters(geometry.orientation, Height, Width);
        reverseLetter(geometry.orientation, sine > 0 ? Height : Width);
    } else if (cosine < 0) {
        reverseLetter(geometry.orientation, Height);
        reverseLetter(geometry.orientation, Width);
    }
}

} // namespace

std::array<int, 3> fullSizesOf(const Sample& sample, const Extent& extent)
{
    return sample.fullSize[0] > 0 ? std::array{extent.sizes[Depth], sample.fullSize[0], sample.fullSize[1]}
                                  : extent.sizes;
}

LoadedSample LoadedSample::of(Sample sample, const Extent& extent)
{
    LoadedSample loaded;
    loaded.input.extent = extent;
    loaded.input.values = std::move(sample.values);
    loaded.input.white = sample.white;
    // A volume that is flattened or folded no longer has the axes that its geometry describes.
    if (sample.shape.size() == 4 && Extent::of(sample.shape) == extent)
        loaded.geometry = std::move(sample.geometry);
    if (sample.mask.empty())
        return loaded;

    Grid mask;
    mask.extent.sizes = fullSizesOf(sample, extent);
    if (std::ssize(sample.mask) != mask.extent.cells()) {
        throw InputError("it has {}, but its mask has {}.", counted(mask.extent.cells(), "cell"),
                         formatCount(std::ssize(sample.mask)));
    }
    mask.values = std::move(sample.mask);
    loaded.target = std::move(mask);
    return loaded;
}

void LoadedSample::cut(std::array<int, 3> start, std::array<int, 3> sizes, const Border& border)
{
    alignTarget();
    input = data::cut(input, start, sizes, border);
    if (target)
        target = data::cut(*target, start, sizes, targetBorder(border));
}

void LoadedSample::resize(std::array<int, 3> sizes)
{
    for (const Axis axis : allAxes)
        geometry.spacing[axis] *= static_cast<double>(input.size(axis)) / sizes[axis];
    input = resized(std::move(input), sizes);
    if (target)
        target = resizedNearest(*target, sizes);
}

void LoadedSample::flip(Axis axis)
{
    input = flipped(input, axis);
    if (target)
        target = flipped(*target, axis);
    reverseLetter(geometry.orientation, axis);
}

void LoadedSample::transpose(Axis first, Axis second)
{
    input = transposed(input, first, second);
    if (target)
        target = transposed(*target, first, second);
    swapLetters(geometry.orientation, first, second);
    std::swap(geometry.spacing[first], geometry.spacing[second]);
}

void LoadedSample::rotate(double radians, double zoom, const Border& border)
{
    input = rotated(input, radians, zoom, border);
    if (target)
        target = rotatedNearest(*target, radians, zoom, targetBorder(border));
    rotateGeometry(geometry, radians, zoom);
}

void LoadedSample::warp(const Grid& moves)
{
    input = warped(input, moves);
    if (target)
        target = warpedNearest(*target, moves);
}

void LoadedSample::alignTarget()
{
    if (target && target->extent.sizes != input.extent.sizes)
        target = resizedNearest(*target, input.extent.sizes);
}

} // namespace strata::data
