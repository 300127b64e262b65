#include "data/transforms/Pipeline.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Limits.h"
#include "data/formats/Numbers.h"
#include "data/transforms/Augment.h"
#include "data/transforms/Orientation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

void standardizeByItself(std::span<float> values)
{
    const auto count = static_cast<double>(values.size());
    const double mean =
        std::reduce(values.begin(), values.end(), 0.0, [](double a, double b) { return a + b; }) / count;
    const double squares = std::transform_reduce(values.begin(), values.end(), 0.0, std::plus<>(),
                                                 [&](double value) { return (value - mean) * (value - mean); });
    // What is left of a flat sample is rounding, which must not be blown up.
    const double deviation = std::sqrt(squares / count);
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
}

int Pipeline::enoughSide() const
{
    // Twice what fit() may ask for, so that shrinking in two stages looks like shrinking in one.
    constexpr int leastWorthShrinkingTo = 256;
    const int needed = readsLines() ? m_extent.sizes[Height] : std::ranges::max(m_extent.sizes);
    return m_input.size() == 3 ? std::max(2 * needed, leastWorthShrinkingTo) : 0;
}

Pipeline::Room Pipeline::roomFor(const std::vector<Settings>& augment) const
{
    return !readsLines() && !augment.empty() && augment.front().type() == "resized_crop" ? Room::ForCropping
                                                                                         : Room::Input;
}

LoadedSample Pipeline::fit(Sample sample, Room room) const
{
    if (!m_orientation.empty())
        sample = reoriented(std::move(sample), m_orientation);
    const std::optional<Extent> extent = extentFor(sample, m_input);
    if (!extent) {
        const bool startsInChannels = sample.shape.size() == m_input.size() && sample.shape.size() > 2 &&
                                      !sample.endsInChannels && sample.shape.front() == m_input.back();
        throw InputError("its shape, {}, cannot fit the model's input, {}.{}",
                         sample.shape.empty() ? "1" : formatShape(sample.shape), formatShape(m_input),
                         startsInChannels ? R"( If its channels come first, give "channels_first": true.)" : "");
    }
    if (sample.white == 1 && !allFinite(sample.values))
        throw InputError("it holds NaN or infinite values.");

    Extent target = m_extent;
    if (room == Room::NaturalWidth && readsLines() && !m_squeezesLines)
        target.sizes[Width] *= maxLineWidening;
    if (room == Room::ForCropping) {
        double factor = 2;
        for (const Axis axis : allAxes)
            factor = target.sizes[axis] > 1 ? std::min(factor, 1.0 * extent->sizes[axis] / target.sizes[axis]) : factor;
        for (int& size : target.sizes)
            size = size > 1 ? static_cast<int>(size * std::max(factor, 1.0)) : size;
    }
    if (sample.kind != Sample::Kind::Picture)
        sample.white = m_white.value_or(sample.white);
    return fitted(LoadedSample::of(std::move(sample), *extent), target, m_fit,
                  m_window.empty() ? 0 : static_cast<float>(m_window.front()));
}

void Pipeline::scale(Grid& grid) const
{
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
    }
    grid.white = 1;
}

void Pipeline::fillLine(LoadedSample& sample) const
{
    if (sample.input.size(Width) >= m_extent.sizes[Width])
        return;
    sample.cut({}, m_extent.sizes,
               m_fit == Fit::Mirror ? Border{.kind = Border::Kind::Mirror}
                                    : Border{.colour = borderMedian(sample.input)});
}

LoadedSample Pipeline::vary(LoadedSample sample, const std::vector<Settings>& augment, Random& random,
                            StageClock* clock) const
{
    scale(sample.input);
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
    scale(sample.input);
    fillLine(sample);
    return sample;
}

void Pipeline::normalise(const Grid& grid, std::vector<float>& into) const
{
    into.insert(into.end(), grid.values.begin(), grid.values.end());
    const std::span<float> values = std::span(into).last(grid.values.size());
    if (m_scale == "per_image")
        standardizeByItself(values);
    for (std::size_t channel = 0; channel < m_means.size(); ++channel) {
        for (std::size_t at = channel; at < values.size(); at += m_means.size())
            values[at] = (values[at] - m_means[channel]) / m_deviations[channel];
    }
}

} // namespace strata::data
