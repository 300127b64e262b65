#pragma once

#include "core/Random.h"
#include "data/formats/Sample.h"
#include "data/transforms/Fit.h"
#include "data/transforms/Stages.h"
#include "experiment/Data.h"

namespace strata::data {

/// The steps from a sample as it is stored to the network's input, the same for training and for prediction:
/// fit(), whose result can be cached, then vary(), then normalise().
class Pipeline {
public:
    /// Throws InputError if the scaling does not suit the input. "auto" and "standardize" only scale to the unit range
    /// here: see corpus/Measuring.h. Without `white`, each sample goes by its own type of number.
    Pipeline(const Data& data, Shape input);

    const Extent& extent() const { return m_extent; }
    bool readsLines() const { return isForLines(m_fit); }
    /// See ReadOptions::enoughSide.
    int enoughSide() const;

    enum class Room {
        Input,
        /// Up to twice the input's sizes, so that a resized crop has real pixels to enlarge.
        ForCropping,
        /// A line may be wider than the input, unless the data squeezes lines.
        NaturalWidth
    };
    Room roomFor(const std::vector<Settings>& augment) const;

    /// Turned to the data's orientation, and still in stored values. Throws InputError with the cause alone, if the
    /// shape cannot fit or a value is not finite.
    LoadedSample fit(Sample sample, Room room = Room::Input) const;
    /// Scales to the unit range, augments, and fills a line up to the input's width.
    LoadedSample vary(LoadedSample sample, const std::vector<Settings>& augment, Random& random,
                      StageClock* clock = nullptr) const;
    LoadedSample vary(LoadedSample sample) const;
    /// Appends the values that the network is fed.
    void normalise(const Grid& grid, std::vector<float>& into) const;

private:
    void scale(Grid& grid) const;
    void fillLine(LoadedSample& sample) const;

    Shape m_input;
    Extent m_extent;
    Fit m_fit;
    bool m_squeezesLines;
    /// Empty if volumes stay as they are stored.
    std::string m_orientation;
    std::optional<float> m_white;
    std::string m_scale;
    std::vector<double> m_window;
    /// For each channel. Empty unless the scaling has them.
    std::vector<float> m_means;
    std::vector<float> m_deviations;
};

} // namespace strata::data
