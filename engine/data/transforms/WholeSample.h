#pragma once

#include "core/Random.h"
#include "data/formats/Bytes.h"
#include "data/transforms/LoadedSample.h"

#include <optional>

namespace strata::data {

/// A sample that patches are cut from, by any number of threads. It keeps its own size and resamples only what is cut,
/// so a finer spacing costs no memory.
class WholeSample {
public:
    /// Patches are cut as if it had been resized to `sizes`. With `isPatched`, they are scaled by the whole's moments.
    WholeSample(LoadedSample sample, std::array<int, 3> sizes, bool isPatched);

    const std::array<int, 3>& sizes() const { return m_sizes; }
    std::int64_t bytes() const;
    /// Moves the values into a temporary file. Throws InputError if there is no room.
    void spill();

    /// Where the box reaches outside, the input has the sample's mean and the target is unlabelled.
    LoadedSample cut(const Box& box) const;
    Box centre(const std::array<int, 3>& patch) const;
    /// A patch anywhere or, by this chance, about a pixel of any class but the commonest. It reaches outside only along
    /// the axes on which the sample is smaller, and there the sample lies in its middle.
    Box draw(const std::array<int, 3>& patch, double foregroundShare, Random& random) const;

private:
    template <typename Value>
    struct Cells {
        int channels = 1;
        std::vector<Value> values;
        std::optional<Bytes> file;

        void spill();
        Grid read(const std::array<int, 3>& sizes, const Box& box) const;
    };

    void findForeground();

    std::array<int, 3> m_ownSizes;
    std::array<int, 3> m_sizes;
    float m_white;
    Geometry m_geometry;
    Moments m_moments;
    bool m_isPatched;
    Cells<float> m_input;
    std::optional<Cells<PixelClass>> m_target;
    /// For each class of the foreground, some of its cells.
    std::vector<std::vector<std::int64_t>> m_foreground;
};

} // namespace strata::data
