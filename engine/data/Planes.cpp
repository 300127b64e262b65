#include "data/Planes.h"

#include "data/transforms/Orientation.h"

#include <algorithm>

namespace strata {

std::vector<Plane> planesOf(const Original& original)
{
    struct View {
        const char* anatomical;
        const char* plain;
        /// Where W, H and D point on the screen.
        const char* orientation;
        const char* top;
        const char* left;
    };
    constexpr std::array<View, 3> views{{{"Axial", "Slices", "LPS", "A", "R"},
                                         {"Coronal", "Rows", "LIP", "S", "R"},
                                         {"Sagittal", "Columns", "PIL", "S", "A"}}};
    const std::array<int, 3>& sizes = original.grid.extent.sizes;
    const std::array<std::int64_t, 3> strides{std::int64_t{sizes[data::Height]} * sizes[data::Width],
                                              sizes[data::Width], 1};
    const data::Geometry& geometry = original.geometry;
    const bool isOriented = !geometry.orientation.empty();
    const auto stepAlong = [&](data::Axis axis) {
        return geometry.spacing[axis] > 0 ? geometry.spacing[axis] : std::max(geometry.spacing[data::Width], 1.0);
    };

    std::vector<Plane> planes;
    for (const View& view : views) {
        // Without an orientation, the slices stay as they are stored, and the first of them is at the bottom.
        const auto [through, down, across] =
            data::storedAxes(isOriented ? geometry.orientation : "LPS", view.orientation);
        planes.push_back({.name = isOriented ? view.anatomical : view.plain,
                          .axes = {through.axis, down.axis, across.axis},
                          .isUpsideDown = down.isMirrored,
                          .isMirrored = across.isMirrored,
                          .top = isOriented ? view.top : "",
                          .left = isOriented ? view.left : "",
                          .slices = sizes[through.axis],
                          .height = sizes[down.axis],
                          .width = sizes[across.axis],
                          .down = stepAlong(down.axis),
                          .across = stepAlong(across.axis),
                          .strides = {strides[through.axis], strides[down.axis], strides[across.axis]}});
    }
    std::ranges::stable_partition(planes, [](const Plane& plane) { return plane.axes[0] == data::Depth; });
    const auto flat = std::ranges::find(planes, 1, &Plane::slices);
    if (flat == planes.end())
        return planes;
    flat->name.clear();
    return {*flat};
}

} // namespace strata
