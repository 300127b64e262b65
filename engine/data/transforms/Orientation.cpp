#include "data/transforms/Orientation.h"

#include "data/transforms/LoadedSample.h"

#include <utility>

namespace strata::data {

Sample reoriented(Sample sample, std::string_view orientation)
{
    if (sample.geometry.orientation.empty() || sample.geometry.orientation == orientation)
        return sample;

    Sample result{.white = sample.white, .endsInChannels = sample.endsInChannels, .kind = sample.kind};
    const Extent extent = Extent::of(sample.shape);
    LoadedSample volume = LoadedSample::of(std::move(sample), extent);
    const std::string& letters = volume.geometry.orientation;
    constexpr std::array axes{Width, Height, Depth};
    constexpr std::string_view ends = "RLAPSI";
    for (std::size_t to = 0; to < axes.size(); ++to) {
        const std::size_t from = letters.find_first_of(ends.substr(ends.find(orientation[to]) / 2 * 2, 2));
        if (from != to)
            volume.transpose(axes.at(from), axes.at(to));
        if (letters[to] != orientation[to])
            volume.flip(axes.at(to));
    }
    result.shape = {volume.input.size(Depth), volume.input.size(Height), volume.input.size(Width), extent.channels};
    result.values = std::move(volume.input.values);
    result.geometry = volume.geometry;
    if (volume.target)
        result.mask = std::move(volume.target->values);
    return result;
}

std::array<StoredAxis, 3> storedAxes(std::string_view stored, std::string_view orientation)
{
    std::array<StoredAxis, 3> axes{{{Depth}, {Height}, {Width}}};
    if (stored.empty() || orientation.empty())
        return axes;
    constexpr std::string_view ends = "RLAPSI";
    for (std::size_t to = 0; to < axes.size(); ++to) {
        const std::size_t from = stored.find_first_of(ends.substr(ends.find(orientation[to]) / 2 * 2, 2));
        axes.at(2 - to) = {allAxes.at(2 - from), stored[from] != orientation[to]};
    }
    return axes;
}

} // namespace strata::data
