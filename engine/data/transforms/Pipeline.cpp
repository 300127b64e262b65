#include "data/transforms/Pipeline.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Limits.h"
#include "data/formats/Numbers.h"
#include "data/transforms/Augment.h"
#include "data/transforms/Orientation.h"

#include <algorithm>
#include <cmath>

namespace strata::data {
namespace {

std::vector<float> perChannel(const Settings& scale, const char* key, int channels)
{
    if (scale.type() != "mean_std")
        return {};
    const std::vector<double> given = scale.numbers(key);
    if (given.size() == 1)
        return std::vector(channels, static_cast<float>(given.front()));
    if (std::ssize(given) != channels) {
        throw InputError("data.scale.{}: it has {}, but the model's input has {}.", key,
                         counted(std::ssize(given), "number"), counted(channels, "channel"));
    }
    return {given.begin(), given.end()};
}

void standardize(std::span<float> values, const Moments& moments)
{
    const auto [mean, deviation] = moments;
    // What is left of a flat sample is rounding, which must not be blown up.
    const double factor = deviation > 1e-6 * std::abs(mean) ? 1 / deviation : 0;
    for (float& value : values)
        value = static_cast<float>((value - mean) * factor);
}

} // namespace

Pipeline::Pipeline(const Data& data, Shape input)
    : m_input(std::move(input)),
      m_extent(Extent::of(m_input)),
      m_fit(fitNamed(data.settings.text("fit"))),
      m_squeezesLines(data.squeezesLines),
      m_spacing(data.settings.numbers("spacing")),
      m_scale(data.scale.type()),
      m_means(perChannel(data.scale, "mean", m_extent.channels)),
      m_deviations(perChannel(data.scale, "std", m_extent.channels))
{
    if (m_scale == "window")
        m_window = data.scale.numbers("window");
    if (data.settings.has("white"))
        m_white = static_cast<float>(data.settings.number("white"));
    if (data.settings.has("orientation") && data.settings.text("orientation") != "stored")
        m_orientation = data.settings.text("orientation");
    if (m_spacing.size() != allAxes.size())
        m_spacing.clear();
}

int Pipeline::enoughSide() const
{
    // Twice what fit() may ask for, so that shrinking in two stages looks like shrinking in one.
    constexpr int leastWorthShrinkingTo = 256;
    const int needed = readsLines() ? m_extent.sizes[Height] : std::ranges::max(m_extent.sizes);
    return m_input.size() == 3 && !takesPatches() ? std::max(2 * needed, leastWorthShrinkingTo) : 0;
}

Pipeline::Room Pipeline::roomFor(const std::vector<Settings>& augment) const
{
    const bool crops = !augment.empty() && augment.front().type() == "resized_crop";
    return crops && !readsLines() && !takesPatches() ? Room::ForCropping : Room::Input;
}

Extent Pipeline::extentOf(const Sample& sample) const
{
    if (const std::optional<Extent> extent = extentFor(sample, m_input))
        return *extent;
    const bool startsInChannels = sample.shape.size() == m_input.size() && sample.shape.size() > 2 &&
                                  !sample.endsInChannels && sample.shape.front() == m_input.back();
    throw InputError("its shape, {}, cannot fit the model's input, {}.{}",
                     sample.shape.empty() ? "1" : formatShape(sample.shape), formatShape(m_input),
                     startsInChannels ? R"( If its channels come first, give "channels_first": true.)" : "");
}

std::optional<Straightening> Pipeline::straighteningOf(const Sample& sample) const
{
    if (m_spacing.empty() || sample.geometry.sliceOffsets.empty())
        return std::nullopt;
    return Straightening(sample.geometry, Extent::of(sample.shape).sizes);
}

LoadedSample Pipeline::load(Sample sample) const
{
    if (const std::optional<Straightening> straighten = straighteningOf(sample))
        sample = (*straighten)(std::move(sample));
    sample.geometry.sliceOffsets.clear();
    if (!m_orientation.empty())
        sample = reoriented(std::move(sample), m_orientation);
    const Extent extent = extentOf(sample);
    if (sample.white == 1 && !allFinite(sample.values))
        throw InputError("it holds NaN or infinite values.");
    if (sample.kind != Sample::Kind::Picture)
        sample.white = m_white.value_or(sample.white);
    return LoadedSample::of(std::move(sample), extent);
}

std::array<int, 3> Pipeline::resampledSizes(const LoadedSample& sample) const
{
    const std::array<double, 3>& own = sample.geometry.spacing;
    std::array sizes = sample.input.extent.sizes;
    double cells = 1;
    for (const Axis axis : allAxes) {
        const bool isKnown = !m_spacing.empty() && own[axis] > 0 && sizes[axis] > 1;
        const double size =
            isKnown ? std::max(std::round(sizes[axis] * own[axis] / m_spacing[axis]), 1.0) : sizes[axis];
        cells *= size;
        if (cells > maxSampleValues) {
            throw InputError("its voxels of {:.4g}×{:.4g}×{:.4g} mm would become more than {} at data.spacing.",
                             own[Depth], own[Height], own[Width], formatCount(maxSampleValues));
        }
        sizes[axis] = static_cast<int>(size);
    }
    return sizes;
}

LoadedSample Pipeline::fitTo(const Extent& target, Fit fit, LoadedSample sample) const
{
    // Stretching leaves nothing of a spacing.
    if (fit != Fit::Stretch && resampledSizes(sample) != sample.input.extent.sizes)
        sample.resize(resampledSizes(sample));
    sample = fitted(std::move(sample), target, fit, m_window.empty() ? 0 : static_cast<float>(m_window.front()));
    sample.alignTarget();
    return sample;
}

LoadedSample Pipeline::fit(Sample sample, Room room) const
{
    if (takesPatches()) {
        const WholeSample whole = uncut(std::move(sample)).sample;
        return whole.cut(whole.centre(m_extent.sizes));
    }
    LoadedSample loaded = load(std::move(sample));
    Extent target = m_extent;
    if (room == Room::NaturalWidth && readsLines() && !m_squeezesLines)
        target.sizes[Width] *= maxLineWidening;
    if (room == Room::ForCropping) {
        double factor = 2;
        for (const Axis axis : allAxes) {
            if (target.sizes[axis] > 1)
                factor = std::min(factor, 1.0 * loaded.input.size(axis) / target.sizes[axis]);
        }
        for (int& size : target.sizes)
            size = size > 1 ? static_cast<int>(size * std::max(factor, 1.0)) : size;
    }
    return fitTo(target, m_fit, std::move(loaded));
}

Pipeline::Uncut Pipeline::uncut(Sample sample) const
{
    LoadedSample loaded = load(std::move(sample));
    const std::array resampled = resampledSizes(loaded);
    if (takesPatches()) {
        const Extent own{loaded.input.extent.sizes, m_extent.channels};
        return {{fitTo(own, Fit::Stretch, std::move(loaded)), resampled, true}, {.sizes = resampled}};
    }
    const bool hasBars = m_fit == Fit::Letterbox;
    const std::array sizes = m_fit == Fit::Crop ? uncroppedSizes(resampled, m_extent.sizes) : m_extent.sizes;
    return {{fitTo({sizes, m_extent.channels}, hasBars ? m_fit : Fit::Stretch, std::move(loaded)), sizes, false},
            hasBars ? letterboxOf(resampled, sizes) : Box{.sizes = sizes}};
}

void Pipeline::scale(LoadedSample& sample) const
{
    Grid& grid = sample.input;
    if (m_scale == "none")
        return;
    if (!m_window.empty()) {
        const auto low = static_cast<float>(m_window.front());
        const auto span = static_cast<float>(m_window.back() - m_window.front());
        for (float& value : grid.values)
            value = std::clamp((value - low) / span, 0.0F, 1.0F);
    } else if (const float white = grid.white; white != 1) {
        for (float& value : grid.values)
            value /= white;
        if (sample.ofWhole)
            sample.ofWhole = {sample.ofWhole->mean / white, sample.ofWhole->deviation / white};
    }
    grid.white = 1;
}

void Pipeline::fillLine(LoadedSample& sample) const
{
    if (takesPatches() || sample.input.size(Width) >= m_extent.sizes[Width])
        return;
    sample.cut({}, m_extent.sizes,
               m_fit == Fit::Mirror ? Border{.kind = Border::Kind::Mirror}
                                    : Border{.colour = borderMedian(sample.input)});
}

LoadedSample Pipeline::vary(LoadedSample sample, const std::vector<Settings>& augment, Random& random,
                            StageClock* clock) const
{
    scale(sample);
    lap(clock, scalingStage);
    const AugmentContext context{readsLines() ? sample.input.extent.sizes : m_extent.sizes, readsLines()};
    for (const Settings& step : augment) {
        data::augment(sample, step, context, random);
        lap(clock, step.type());
    }
    fillLine(sample);
    return sample;
}

LoadedSample Pipeline::vary(LoadedSample sample) const
{
    scale(sample);
    fillLine(sample);
    return sample;
}

void Pipeline::normalise(const LoadedSample& sample, std::vector<float>& into) const
{
    const Grid& grid = sample.input;
    into.insert(into.end(), grid.values.begin(), grid.values.end());
    const std::span<float> values = std::span(into).last(grid.values.size());
    if (m_scale == "per_image")
        standardize(values, sample.ofWhole ? *sample.ofWhole : Moments::of(values));
    for (std::size_t channel = 0; channel < m_means.size(); ++channel) {
        for (std::size_t at = channel; at < values.size(); at += m_means.size())
            values[at] = (values[at] - m_means[channel]) / m_deviations[channel];
    }
}

} // namespace strata::data
