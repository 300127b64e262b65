#include "data/corpus/MaskReading.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/transforms/Orientation.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace strata::data {
namespace {

int levelsApart(MaskValue one, MaskValue other)
{
    int most = 0;
    for (int channel = 0; channel < 3; ++channel)
        most = std::max(most, std::abs(levelOf(one, channel) - levelOf(other, channel)));
    return most;
}

/// Whether blur leaves each value nearest to itself. That is so for 0 and 255, but not for 0, 1 and 2.
bool areFarApart(const std::map<MaskValue, float>& classOf)
{
    constexpr int far = 48;
    for (auto one = classOf.begin(); one != classOf.end(); ++one) {
        const auto isNear = [&](const auto& other) { return levelsApart(one->first, other.first) < far; };
        if (std::any_of(std::next(one), classOf.end(), isNear))
            return false;
    }
    return true;
}

std::string listOfValues(const std::vector<MaskValue>& values)
{
    constexpr std::size_t mostListed = 12;
    std::vector<std::string> texts(std::min(values.size(), mostListed));
    std::transform(values.begin(), values.begin() + std::ssize(texts), texts.begin(), formatMaskValue);
    return fmt::format("{}{}", fmt::join(texts, ", "), values.size() > mostListed ? ", …" : "");
}

std::vector<float> classesOf(const Mask& mask, const Data& data, MaskFacts& facts)
{
    std::map<MaskValue, float> known;
    for (const MaskValue value : data.maskValues)
        known.emplace(value, known.size());
    if (const std::optional<MaskValue> ignored = data.ignoredValue())
        known[*ignored] = ignoredPixel;

    const ValueCounts counts = countValues(mask);
    facts.isBlurred = isBlurred(mask, counts, static_cast<int>(data.maskValues.size()));
    const bool snaps = facts.isBlurred && areFarApart(known);
    std::map<MaskValue, float> classOf;
    std::set<int> present;
    for (const auto& entry : counts) {
        const MaskValue value = entry.first;
        if (!snaps && !known.contains(value)) {
            throw InputError("it {}holds the stray value {} in {}, where the classes are {}.",
                             facts.isBlurred ? "is blurred, as by JPEG, and " : "", formatMaskValue(value),
                             counted(entry.second, "pixel"), listOfValues(data.maskValues));
        }
        const auto distance = [&](const auto& other) { return levelsApart(value, other.first); };
        classOf[value] = snaps ? std::ranges::min_element(known, {}, distance)->second : known.at(value);
        present.insert(static_cast<int>(classOf[value]));
    }
    facts.classes.assign(present.upper_bound(ignoredPixel), present.end());

    std::vector<float> classes(mask.values.size());
    auto latest = classOf.begin();
    for (std::size_t cell = 0; cell < classes.size(); ++cell) {
        if (latest->first != mask.values[cell])
            latest = classOf.find(mask.values[cell]);
        classes[cell] = latest->second;
    }
    return classes;
}

/// Arrays are often saved as NIfTI with the identity for a matrix, which says nothing of where they lie.
bool knowsItsPlace(const Geometry& geometry, const Shape& sizes)
{
    if (!geometry.centre)
        return false;
    const std::array middle{(sizes[Width] - 1) / 2.0, (sizes[Height] - 1) / 2.0, (sizes[Depth] - 1) / 2.0};
    return geometry.orientation != "RAS" || geometry.spacing != std::array{1.0, 1.0, 1.0} || geometry.centre != middle;
}

void requireSamePlace(const Geometry& mask, const Geometry& sample)
{
    for (const Axis axis : allAxes) {
        if (std::abs(mask.spacing[axis] - sample.spacing[axis]) > sample.spacing[axis] / 100) {
            throw InputError("it has another geometry than its sample: a spacing of {:.4g} mm, not {:.4g} mm.",
                             fmt::join(mask.spacing, "×"), fmt::join(sample.spacing, "×"));
        }
    }
    const std::array here = mask.centre.value_or(std::array<double, 3>{});
    const std::array there = sample.centre.value_or(here);
    if (const double apart = std::hypot(here[0] - there[0], here[1] - there[1], here[2] - there[2]);
        apart > std::ranges::min(sample.spacing) / 2)
        throw InputError("it has another geometry than its sample, and lies {:.4g} mm from it.", apart);
}

} // namespace

bool isBlurred(const Mask& mask, const ValueCounts& counts, int classes)
{
    constexpr int manyValues = 16;
    if (mask.isJpeg || std::ssize(counts) <= std::max(manyValues, 2 * classes) || !mask.palette.empty())
        return mask.isJpeg;
    // Blur lies along the edges, so most pixels keep a true value, and most values are rare.
    std::vector<std::int64_t> pixels(counts.size());
    std::ranges::transform(counts, pixels.begin(), &ValueCounts::value_type::second);
    std::ranges::sort(pixels, std::greater());
    const bool areNumbered = counts.rbegin()->first - counts.begin()->first < 128;
    return !areNumbered &&
           2 * std::accumulate(pixels.begin(), pixels.begin() + classes, std::int64_t{0}) > std::ssize(mask.values);
}

MaskFacts attachMask(Sample& sample, const std::array<int, 3>& sizes, Mask mask, const Data& resolved)
{
    if (resolved.settings.has("palette") && resolved.settings.text("palette") == "colours")
        mask = std::move(mask).inColours();
    MaskFacts facts;
    Sample labels{.shape = mask.sizes, .values = classesOf(mask, resolved, facts), .geometry = mask.geometry};
    const bool arePlaced = sample.geometry.centre && knowsItsPlace(mask.geometry, mask.sizes);
    facts.lacksGeometry = !arePlaced && knowsItsPlace(sample.geometry, sample.shape);
    mask.values = std::vector<MaskValue>();
    if (arePlaced) {
        labels.shape.push_back(1);
        labels = reoriented(std::move(labels), sample.geometry.orientation);
    }
    const Shape wanted = squeezed({sizes.begin(), sizes.end()});
    if (squeezed(labels.shape) != wanted) {
        throw InputError("its size is {}, but its sample's is {}.", formatShape(squeezed(labels.shape)),
                         formatShape(wanted));
    }
    if (arePlaced && sample.geometry.sliceOffsets.empty()) // Each program puts uneven slices somewhere else.
        requireSamePlace(labels.geometry, sample.geometry);
    sample.mask = std::move(labels.values);
    return facts;
}

} // namespace strata::data
