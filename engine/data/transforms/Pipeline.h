#pragma once

#include "core/Random.h"
#include "data/formats/Sample.h"
#include "data/transforms/Fit.h"
#include "data/transforms/Stages.h"
#include "data/transforms/Straightening.h"
#include "data/transforms/WholeSample.h"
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
    bool takesPatches() const { return m_fit == Fit::Patches; }
    /// Empty if volumes stay as they are stored.
    const std::string& orientation() const { return m_orientation; }
    /// How the sample's axes are read. Throws InputError with the cause alone, if its shape cannot fit.
    Extent extentOf(const Sample& sample) const;
    /// None unless the sample's slices lie unevenly, and a spacing applies.
    std::optional<Straightening> straighteningOf(const Sample& sample) const;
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
    /// shape cannot fit or a value is not finite. Of patches, it gives the one in the centre.
    LoadedSample fit(Sample sample, Room room = Room::Input) const;

    /// All of a sample at the scale at which fit() shows it, and where it lies among the bars of a letterbox.
    struct Uncut {
        WholeSample sample;
        Box content;
    };
    Uncut uncut(Sample sample) const;

    /// Scales to the unit range, augments, and fills a line up to the input's width.
    LoadedSample vary(LoadedSample sample, const std::vector<Settings>& augment, Random& random,
                      StageClock* clock = nullptr) const;
    LoadedSample vary(LoadedSample sample) const;
    /// Appends the values that the network is fed.
    void normalise(const LoadedSample& sample, std::vector<float>& into) const;

private:
    LoadedSample load(Sample sample) const;
    std::array<int, 3> resampledSizes(const LoadedSample& sample) const;
    LoadedSample fitTo(const Extent& target, Fit fit, LoadedSample sample) const;
    void scale(LoadedSample& sample) const;
    void fillLine(LoadedSample& sample) const;

    Shape m_input;
    Extent m_extent;
    Fit m_fit;
    bool m_squeezesLines;
    std::string m_orientation;
    /// Empty if volumes are not resampled.
    std::vector<double> m_spacing;
    std::optional<float> m_white;
    std::string m_scale;
    std::vector<double> m_window;
    /// For each channel. Empty unless the scaling has them.
    std::vector<float> m_means;
    std::vector<float> m_deviations;
};

} // namespace strata::data
