#pragma once

#include "data/formats/Sample.h"

#include <array>
#include <filesystem>
#include <span>

namespace strata::data {

/// A class for each cell, and what the classes are in a file.
struct Outline {
    /// [D, H, W]
    std::array<int, 3> sizes;
    std::span<const PixelClass> classes;
    std::span<const MaskValue> values;
    /// One for each value, or none.
    std::span<const MaskValue> colours;
    /// That of its sample.
    Geometry geometry;
};

/// In grey, in colour or with a palette, as the values ask. Throws InputError if PNG cannot hold them.
void writePngMask(const std::filesystem::path& file, const Outline& outline);

/// It takes the header of `source`, if that is a NIfTI file, and is compressed if its name ends in .gz. NIfTI labels
/// are numbers, so classes that were colours go by their own.
void writeNiftiMask(const std::filesystem::path& file, const Outline& outline, const std::filesystem::path& source);

} // namespace strata::data
