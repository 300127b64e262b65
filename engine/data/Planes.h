#pragma once

#include "data/Original.h"

namespace strata {

/// One way to slice a sample for the eye. A scan is shown as radiologists do, with the patient's right at the left.
struct Plane {
    /// "Axial". It is empty for a picture.
    std::string name;
    /// The sample's axes that lie through the slices, down and across, and which of the last two run backwards.
    std::array<data::Axis, 3> axes{};
    bool isUpsideDown = false;
    bool isMirrored = false;
    /// The sides of the body at the top and at the left, as "A" and "R". Empty where they are not known.
    std::string top;
    std::string left;

    int slices = 1;
    int height = 1;
    int width = 1;
    /// A cell's sides, in millimetres or else 1.
    double down = 1;
    double across = 1;
    std::array<std::int64_t, 3> strides{};

    /// The place in the sample's own order of what is shown in row `y` and column `x`.
    std::int64_t cell(int slice, int y, int x) const
    {
        return slice * strides[0] + (isUpsideDown ? height - 1 - y : y) * strides[1] +
               (isMirrored ? width - 1 - x : x) * strides[2];
    }
};

/// One for a picture or a single slice, and three for a volume, of which that of its stored slices comes first.
std::vector<Plane> planesOf(const Original& original);

} // namespace strata
