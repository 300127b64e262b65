#include "data/corpus/MaskCensus.h"

#include "core/Error.h"
#include "core/Machine.h"
#include "core/ParallelFor.h"
#include "core/Random.h"
#include "data/corpus/MaskReading.h"

#include <algorithm>
#include <set>

namespace strata::data {
namespace {

struct CountedMask {
    std::string name;
    ValueCounts counts;
    std::vector<MaskValue> palette;
    std::int64_t pixels = 0;
    bool isBlurred = false;

    MaskValue colourOf(MaskValue value) const
    {
        return value < std::ssize(palette) && value >= 0 ? palette[value] : value;
    }
};

CountedMask countMask(const MaskPlace& place, int outputs)
try {
    const Mask mask = place.store->readMask(place.position);
    CountedMask counted{place.store->name(place.position), countValues(mask), mask.palette, std::ssize(mask.values)};
    counted.isBlurred = isBlurred(mask, counted.counts, outputs);
    return counted;
} catch (const InputError&) {
    return {}; // The loader tells of it.
}

/// A program that shrinks files gives each a palette of its own, or leaves some without. Then only colours still tell.
bool palettesDisagree(const std::vector<CountedMask>& masks)
{
    std::set<std::pair<MaskValue, MaskValue>> entries;
    std::set<MaskValue> plain;
    for (const CountedMask& mask : masks) {
        for (const auto& [value, pixels] : mask.counts) {
            if (mask.palette.empty())
                plain.insert(value);
            else
                entries.emplace(value, mask.colourOf(value));
        }
    }
    std::set<MaskValue> indices;
    std::set<MaskValue> colours;
    for (const auto& [index, colour] : entries) {
        indices.insert(index);
        colours.insert(colour);
    }
    const auto shared = [&](const std::set<MaskValue>& values) {
        return std::ranges::count_if(values, [&](MaskValue value) { return plain.contains(value); });
    };
    return (indices.size() < entries.size() && colours.size() < entries.size()) || shared(colours) > shared(indices);
}

MaskCensus censusOf(const std::vector<CountedMask>& masks, const Data& data)
{
    MaskCensus census{.readsColours = data.settings.has("palette") ? data.settings.text("palette") == "colours"
                                                                   : palettesDisagree(masks)};
    const std::optional<MaskValue> ignored = data.ignoredValue();
    for (const CountedMask& mask : masks) {
        if (mask.isBlurred && census.blurred.empty())
            census.blurred = mask.name;
        for (const auto& [stored, pixels] : mask.counts) {
            const MaskValue value = census.readsColours ? mask.colourOf(stored) : stored;
            if (mask.isBlurred) {
                census.brightestBlurred = std::max(census.brightestBlurred, levelOf(value, 1));
            } else if (value != ignored) {
                MaskCensus::Sighting& seen = census.values[value];
                seen.name = seen.masks++ == 0 ? mask.name : seen.name;
                seen.pixels += pixels;
            }
        }
        for (MaskValue index = 0; !census.readsColours && index < std::ssize(mask.palette); ++index)
            census.palette.emplace(index, mask.palette[index]);
    }
    return census;
}

/// Class numbers need not all have been seen, but other values get their class by their rank among all.
bool leavesNoDoubt(const MaskCensus& census, int outputs)
{
    if (census.values.size() < 2)
        return outputs == 2 && census.brightestBlurred >= 128;
    return std::ssize(census.values) >= outputs ||
           (census.values.begin()->first >= 0 && census.values.rbegin()->first < outputs);
}

} // namespace

MaskCensus takeCensus(const std::vector<MaskPlace>& masks, const Data& data, int outputs, const Progress& progress)
{
    constexpr std::int64_t enoughPixels = 100'000'000;
    constexpr std::size_t enoughMasks = 2000;
    // Files are often sorted by what they show.
    std::vector<MaskPlace> order = masks;
    Random(0, Purpose::Order).shuffle(std::span(order));

    std::vector<CountedMask> counted;
    MaskCensus census;
    std::int64_t pixels = 0;
    const auto isEnough = [&] {
        return (pixels >= enoughPixels || counted.size() >= enoughMasks) && leavesNoDoubt(census, outputs);
    };
    while (counted.size() < order.size() && !isEnough()) {
        const std::size_t first = counted.size();
        counted.resize(std::min(order.size(), std::max<std::size_t>(2 * first, 4)));
        parallelFor(counted.size() - first, std::min(usableCores(), 4), "Reading masks", progress,
                    [&](std::size_t at) { counted[first + at] = countMask(order[first + at], outputs); });
        for (const CountedMask& mask : std::span(counted).subspan(first))
            pixels += mask.pixels;
        census = censusOf(counted, data);
    }
    census.isComplete = counted.size() == order.size();
    return census;
}

} // namespace strata::data
