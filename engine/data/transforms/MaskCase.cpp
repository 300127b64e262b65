#include "data/transforms/MaskCase.h"

#include "data/transforms/Blending.h"
#include "data/transforms/Orientation.h"

#include <algorithm>
#include <utility>

namespace strata::data {

MaskCase::Stored MaskCase::takeStored(const Pipeline& pipeline, Sample& sample)
{
    const std::vector<float> mask = std::exchange(sample.mask, std::vector<float>());
    const Extent extent = pipeline.extentOf(sample);
    // One slice of a scan may be read as a picture, whichever of its axes is the thin one.
    const bool isScan = sample.kind == Sample::Kind::Scan;
    return {isScan ? Extent::of(sample.shape).sizes : fullSizesOf(sample, extent), sample.geometry,
            std::vector<PixelClass>(mask.begin(), mask.end()), pipeline.straighteningOf(sample)};
}

MaskCase::MaskCase(const Data& resolved, const Shape& input, Sample sample)
    : m_input(input),
      m_pipeline(resolved, input),
      m_stored(takeStored(m_pipeline, sample)),
      m_fed(m_pipeline.uncut(std::move(sample)))
{
}

void MaskCase::sweep(const Model& model, int outputs, int batchSize, const TakeCells& take) const
{
    const std::optional<Straightening>& straightening = m_stored.straightening;
    if (!straightening)
        return sweepGrid(sizes(), model, outputs, batchSize, take);
    sweepGrid(straightening->sizes(), model, outputs, batchSize,
              [&](std::int64_t cell, std::int64_t stride, std::span<const float> logits) {
                  for (; !logits.empty(); logits = logits.subspan(outputs), cell += stride)
                      straightening->forStoredCells(
                          cell, [&](std::int64_t stored) { take(stored, 1, logits.first(outputs)); });
              });
}

void MaskCase::sweepGrid(const std::array<int, 3>& grid, const Model& model, int outputs, int batchSize,
                         const TakeCells& take) const
{
    struct Walk {
        int size;
        std::int64_t stride;
    };
    const std::array<std::int64_t, 3> strides{std::int64_t{grid[Height]} * grid[Width], grid[Width], 1};
    std::int64_t origin = 0;
    std::vector<Walk> walks;
    for (const auto [axis, isMirrored] : storedAxes(geometry().orientation, m_pipeline.orientation())) {
        origin += isMirrored ? (grid[axis] - 1) * strides[axis] : 0;
        walks.push_back({grid[axis], isMirrored ? -strides[axis] : strides[axis]});
    }
    if (m_input.size() == 3 && walks[Depth].size > 1) {
        const auto thin = std::ranges::find(walks, 1, &Walk::size);
        std::rotate(walks.begin(), thin, thin + 1);
    }

    Batch batch{.shape = m_input};
    const auto score = [&](std::span<const Box> windows) {
        batch.samples = static_cast<int>(windows.size());
        batch.inputs.clear();
        for (const Box& window : windows)
            m_pipeline.normalise(m_pipeline.vary(m_fed.sample.cut(window)), batch.inputs);
        return model(batch);
    };
    blendWindows({.grid = m_fed.sample.sizes(),
                  .window = m_pipeline.extent().sizes,
                  .channels = outputs,
                  .content = m_fed.content,
                  .sizes = {walks[Depth].size, walks[Height].size, walks[Width].size},
                  .batchSize = batchSize},
                 score, [&](int z, int y, std::span<const float> logits) {
                     take(origin + z * walks[Depth].stride + y * walks[Height].stride, walks[Width].stride, logits);
                 });
}

} // namespace strata::data
