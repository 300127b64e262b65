#pragma once

#include "data/Dataset.h"
#include "runs/loop/MaskPreviews.h"
#include "tasks/MaskScores.h"
#include "training/Evaluator.h"

namespace strata {

/// Runs a model that labels every pixel over whole samples, on their own grids.
class Segmenter {
public:
    /// All must outlive it. `poll` is called between layers, and may block or throw.
    Segmenter(Evaluator& evaluator, const Data& resolved, const Shape& output, int batchSize,
              std::function<void()> poll = {});

    /// Unless `classes` is null, it gets one for each cell, in the order of the sample's file.
    MaskTally segment(const data::MaskCase& sample, std::vector<PixelClass>* classes = nullptr) const;

    using OnCase = std::function<void(std::uint32_t row, const MaskTally& tally)>;
    /// Scores the Dataset's rows, and warns of those that it has to leave out. `onCase` may be empty.
    MaskScores score(const Dataset& dataset, std::span<const std::uint32_t> rows,
                     const std::function<void(const std::string&)>& warn, const OnCase& onCase = {},
                     MaskPreviews* previews = nullptr) const;

private:
    Evaluator& m_evaluator;
    const Data& m_data;
    const Shape& m_output;
    int m_batchSize;
    std::function<void()> m_poll;
};

} // namespace strata
