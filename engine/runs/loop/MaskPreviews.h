#pragma once

#include "core/Tensors.h"
#include "experiment/Data.h"

#include <map>
#include <span>

namespace strata {

class Dataset;

/// One slice of a validation sample, in true proportions and small enough to be handed to a window.
struct MaskPreview {
    std::string name;
    /// [H, W, C], from 0 to 1.
    Tensor picture;
    std::vector<PixelClass> truth;
    std::vector<PixelClass> prediction;
};

struct PredictedMasks {
    /// It names the classes.
    Data resolved;
    std::vector<MaskPreview> previews;
};

/// Keeps what validation predicts for a few of its samples.
class MaskPreviews {
public:
    /// The dataset must outlive it.
    explicit MaskPreviews(const Dataset& dataset);

    bool wants(std::uint32_t row) const { return m_slices.contains(row); }
    /// Takes a class for each cell of a sample that it wants.
    void take(std::uint32_t row, std::span<const PixelClass> classes);
    PredictedMasks all() const;

private:
    struct Slice {
        MaskPreview preview;
        /// For each pixel, the sample's cell that it shows. Empty until the sample has been read.
        std::vector<std::int64_t> cells;
    };

    Slice sliceOf(std::uint32_t row) const;

    const Dataset& m_dataset;
    std::map<std::uint32_t, Slice> m_slices;
};

} // namespace strata
