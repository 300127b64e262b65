#pragma once

#include "data/sources/Part.h"

namespace strata::data {

/// The values that some masks hold.
struct MaskCensus {
    struct Sighting {
        std::int64_t masks = 0;
        std::int64_t pixels = 0;
        /// The first mask that has it.
        std::string name;
    };

    /// Of the masks that are not blurred, without the ignored value.
    std::map<MaskValue, Sighting> values;
    /// The colour of each index. Empty if there are no palettes, or they were read as colours.
    std::map<MaskValue, MaskValue> palette;
    bool readsColours = false;
    /// The first mask that is blurred, and the highest level in any.
    std::string blurred;
    int brightestBlurred = 0;
    /// Whether every mask was looked at.
    bool isComplete = false;
};

struct MaskPlace {
    const Store* store;
    std::uint32_t position;
};

/// Reads the masks, or as many as take a few seconds, if those leave no doubt about the classes of so many `outputs`.
MaskCensus takeCensus(const std::vector<MaskPlace>& masks, const Data& data, int outputs, const Progress& progress);

} // namespace strata::data
