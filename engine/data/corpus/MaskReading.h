#pragma once

#include "data/formats/Mask.h"
#include "data/transforms/Grid.h"
#include "experiment/Data.h"

/// From a mask as it is stored to a class for each of its sample's cells.
namespace strata::data {

/// What is worth telling of a mask that can be used.
struct MaskFacts {
    /// Its values were snapped to the nearest class, or it is a JPEG file.
    bool isBlurred = false;
    /// Its sample says where it lies in space, and it does not.
    bool lacksGeometry = false;
    /// The classes that it has, rising.
    std::vector<int> classes;
};

/// Whether JPEG or a smooth resizing seems to have made up values between those of so many classes.
bool isBlurred(const Mask& mask, const ValueCounts& counts, int classes);

/// Gives the sample its mask. `sizes` are those of the sample's file. Throws InputError with the cause alone, if the
/// mask has another size, lies elsewhere, or holds a value that is no class.
MaskFacts attachMask(Sample& sample, const std::array<int, 3>& sizes, Mask mask, const Data& resolved);

} // namespace strata::data
