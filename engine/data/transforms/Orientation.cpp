#include "data/transforms/Orientation.h"

#include "data/transforms/Grid.h"

#include <utility>

namespace strata::data {

Sample reoriented(Sample sample, std::string_view orientation)
{
    auto& [letters, spacing] = sample.geometry;
    if (letters.empty() || letters == orientation)
        return sample;

    Grid grid;
    grid.extent = Extent::of(sample.shape);
    grid.values = std::move(sample.values);
    constexpr std::array axes{Width, Height, Depth};
    constexpr std::string_view ends = "RLAPSI";
    for (std::size_t to = 0; to < axes.size(); ++to) {
        const std::size_t from = letters.find_first_of(ends.substr(ends.find(orientation[to]) / 2 * 2, 2));
        if (from != to) {
            grid = transposed(grid, axes.at(from), axes.at(to));
            std::swap(letters[from], letters[to]);
            std::swap(spacing.at(axes.at(from)), spacing.at(axes.at(to)));
        }
        if (std::exchange(letters[to], orientation[to]) != orientation[to])
            grid = flipped(grid, axes.at(to));
    }
    sample.shape = {grid.size(Depth), grid.size(Height), grid.size(Width), grid.extent.channels};
    sample.values = std::move(grid.values);
    return sample;
}

} // namespace strata::data
