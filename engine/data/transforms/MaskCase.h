#pragma once

#include "core/Batch.h"
#include "data/transforms/Pipeline.h"

namespace strata::data {

/// A whole sample to be segmented on its own grid: at the size and in the order of its file, however the network is
/// fed.
class MaskCase {
public:
    /// Throws InputError with the cause alone. The sample's mask may be empty.
    MaskCase(const Data& resolved, const Shape& input, Sample sample);

    /// [D, H, W]
    const std::array<int, 3>& sizes() const { return m_stored.sizes; }
    const Geometry& geometry() const { return m_stored.geometry; }
    /// Empty without a mask.
    const std::vector<PixelClass>& truth() const { return m_stored.truth; }

    /// Gives a batch's logits.
    using Model = std::function<std::span<const float>(const Batch&)>;
    /// Takes the logits of the cells `first`, `first + stride` and so on.
    using TakeCells = std::function<void(std::int64_t first, std::int64_t stride, std::span<const float> logits)>;

    /// Runs the model over as many windows as cover the sample, and hands over each cell once.
    void sweep(const Model& model, int outputs, int batchSize, const TakeCells& take) const;

private:
    struct Stored {
        std::array<int, 3> sizes;
        Geometry geometry;
        std::vector<PixelClass> truth;
        std::optional<Straightening> straightening;
    };

    static Stored takeStored(const Pipeline& pipeline, Sample& sample);
    /// The same as sweep(), for a regular grid of these sizes in the stored orientation.
    void sweepGrid(const std::array<int, 3>& grid, const Model& model, int outputs, int batchSize,
                   const TakeCells& take) const;

    Shape m_input;
    Pipeline m_pipeline;
    Stored m_stored;
    Pipeline::Uncut m_fed;
};

} // namespace strata::data
