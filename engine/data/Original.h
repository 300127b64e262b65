#pragma once

#include "data/formats/Sample.h"
#include "data/transforms/Grid.h"
#include "experiment/Data.h"

#include <filesystem>

namespace strata {

/// A picture or a volume at its full size, with its values and its axes as its file has them.
struct Original {
    /// Throws InputError, naming it, if the sample is neither.
    static Original of(data::Sample sample, const Shape& input, std::string name, std::filesystem::path file);

    std::string name;
    /// Empty for an item of an array.
    std::filesystem::path file;
    data::Grid grid;
    data::Geometry geometry;
    bool isScan = false;
    /// A class for each cell. Empty without a mask.
    std::vector<PixelClass> mask;

    /// The values that are to be black and white: a picture's own range, or else nearly all that it holds.
    std::array<float, 2> usualWindow() const;
    /// ".png" or ".nii.gz"
    std::string maskEnding() const;
    /// With the values that the data's own masks have. The file has that ending. Throws InputError or
    /// std::system_error.
    void writeMask(const std::filesystem::path& to, std::vector<PixelClass> classes, const Data& resolved) const;
};

} // namespace strata
