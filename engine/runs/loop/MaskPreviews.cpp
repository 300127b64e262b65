#include "runs/loop/MaskPreviews.h"

#include "core/Error.h"
#include "data/Dataset.h"
#include "data/Original.h"
#include "data/Planes.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr std::int64_t previewCount = 4;
constexpr double previewSide = 192;

/// That in which the class changes most often along the rows, and so has the most outlines.
int busiestSlice(const Original& original, const Plane& plane)
{
    std::vector<std::int64_t> changes(plane.slices);
    for (int slice = 0; slice < plane.slices; ++slice) {
        for (int y = 0; y < plane.height; ++y) {
            for (int x = 1; x < plane.width; ++x)
                changes[slice] += original.mask[plane.cell(slice, y, x)] != original.mask[plane.cell(slice, y, x - 1)];
        }
    }
    return static_cast<int>(std::ranges::max_element(changes) - changes.begin());
}

} // namespace

MaskPreviews::MaskPreviews(const Dataset& dataset) : m_dataset(dataset)
{
    const Subset& validation = dataset.split(Split::Validation);
    for (std::int64_t at = 0; at < previewCount && !validation.empty(); ++at)
        m_slices.try_emplace(validation.rows[at * validation.size() / previewCount]);
}

MaskPreviews::Slice MaskPreviews::sliceOf(std::uint32_t row) const
{
    const Original original = m_dataset.readOriginal(row);
    const Plane plane = planesOf(original).front();
    const int slice = busiestSlice(original, plane);
    const double scale = previewSide / std::max(plane.width * plane.across, plane.height * plane.down);
    const int width = std::max(static_cast<int>(plane.width * plane.across * scale), 1);
    const int height = std::max(static_cast<int>(plane.height * plane.down * scale), 1);
    const int stored = original.grid.extent.channels;
    const int channels = stored == 3 ? 3 : 1;
    const auto [black, white] = original.usualWindow();
    Slice result{.preview = {.name = original.name, .picture = {{height, width, channels}, {}}}};
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const std::int64_t cell = plane.cell(slice, y * plane.height / height, x * plane.width / width);
            result.cells.push_back(cell);
            result.preview.truth.push_back(original.mask[cell]);
            for (int channel = 0; channel < channels; ++channel)
                result.preview.picture.values.push_back((original.grid.values[cell * stored + channel] - black) /
                                                        (white - black));
        }
    }
    return result;
}

void MaskPreviews::take(std::uint32_t row, std::span<const PixelClass> classes)
try {
    Slice& slice = m_slices.at(row);
    if (slice.cells.empty())
        slice = sliceOf(row);
    slice.preview.prediction.clear();
    for (const std::int64_t cell : slice.cells)
        slice.preview.prediction.push_back(cell < std::ssize(classes) ? classes[cell] : ignoredPixel);
} catch (const InputError&) {
    m_slices.erase(row); // Validation tells of it next time.
}

PredictedMasks MaskPreviews::all() const
{
    std::vector<MaskPreview> previews;
    for (const auto& [row, slice] : m_slices) {
        if (!slice.cells.empty())
            previews.push_back(slice.preview);
    }
    return {m_dataset.resolved(), previews};
}

} // namespace strata
