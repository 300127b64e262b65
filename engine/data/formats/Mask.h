#pragma once

#include "data/formats/Sample.h"

#include <filesystem>
#include <map>

namespace strata::data {

/// A mask with its values as they are stored.
struct Mask {
    /// Without a channel axis.
    Shape sizes;
    std::vector<MaskValue> values;
    /// See Sample::palette.
    std::vector<MaskValue> palette;
    Geometry geometry;
    bool isJpeg = false;

    /// The same with each index replaced by its colour.
    Mask inColours() &&;
};

/// How many pixels hold each value.
using ValueCounts = std::map<MaskValue, std::int64_t>;

ValueCounts countValues(const Mask& mask);

/// Both throw InputError with the name, also if it holds fractions, or channels that are no colours.
Mask maskOf(const Sample& sample, const std::string& name);
Mask readMaskFile(const std::filesystem::path& file);

} // namespace strata::data
