#pragma once

#include "core/MaskValue.h"
#include "core/Shape.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace strata::data {

/// Takes a voxel's i, j, k and 1 to the millimetres of the scanner's RAS space.
using Affine = std::array<std::array<double, 4>, 3>;

/// How a volume lies in the body.
struct Geometry {
    /// Where i, j and k, which are W, H and D, point: "RAS". Empty if the file does not say.
    std::string orientation;
    /// Millimetres between voxels, as [D, H, W]. 0 where the file does not say.
    std::array<double, 3> spacing{};
    /// The middle of the whole volume as it is stored, in the millimetres of the scanner's RAS space.
    std::optional<std::array<double, 3>> centre;
    /// Of a DICOM series as it is stored, with the mean step between its slices.
    std::optional<Affine> toWorld;
    /// Only where gaps are uneven or the gantry was tilted: how far each slice lies from the first, in millimetres
    /// along [D, H, W].
    std::vector<std::array<double, 3>> sliceOffsets;
};

/// One sample with its values as they are stored.
struct Sample {
    enum class Kind {
        /// Numbers that do not tell what they are. The pages of a TIFF file are such a volume too.
        Array,
        /// Its bit depth tells what white is.
        Picture,
        /// Measurements, such as Hounsfield units.
        Scan
    };

    Shape shape;
    std::vector<float> values;
    /// The most that its type of number holds: 255 or 65,535 for 8 or 16 unsigned bits, and otherwise 1.
    float white = 1;
    /// A picture or a volume says so. An array does not tell whether its last axis is channels.
    bool endsInChannels = false;
    Kind kind = Kind::Array;
    Geometry geometry;
    /// A class number for each cell, in the order of `values`. Empty unless the label is a mask.
    std::vector<float> mask;
    /// The height and width of a picture that was decoded smaller, which are also those of its mask. Otherwise 0.
    std::array<int, 2> fullSize{};
    /// Of a picture that was read as a mask: the colours that its values are indices of. Empty without a palette.
    std::vector<MaskValue> palette;
};

} // namespace strata::data
