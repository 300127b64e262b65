#include "data/transforms/Augment.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace strata::data {
namespace {

struct Step {
    Grid& grid;
    const Settings& settings;
    const AugmentContext& context;
    Random& random;

    double within(std::string_view key) const
    {
        const std::vector<double> range = settings.numbers(key);
        return random.uniform(range.front(), range.back());
    }
    double eitherWay(std::string_view key) const { return random.uniform(-1, 1) * settings.number(key); }

    Border border(std::string_view key) const
    {
        if (context.isLine)
            return {.colour = borderMedian(grid)};
        const std::string& fill = settings.text(key);
        if (fill == "zero")
            return {};
        return {.kind = fill == "reflect" ? Border::Kind::Reflect : Border::Kind::Edge};
    }
};

void shift(const Step& step)
{
    const int pixels = static_cast<int>(step.settings.integer("pixels"));
    std::array<int, 3> start{};
    for (const Axis axis : allAxes)
        start[axis] = step.grid.size(axis) > 1 ? step.random.between(-pixels, pixels) : 0;
    step.grid = cut(step.grid, start, step.grid.extent.sizes, step.border("fill"));
}

void flip(const Step& step)
{
    constexpr std::array names{"depth", "vertical", "horizontal"};
    const std::string& chosen = step.settings.text("axis");
    for (const Axis axis : allAxes) {
        if ((chosen == "all" || chosen == names[axis]) && step.random.chance(0.5))
            step.grid = flipped(step.grid, axis);
    }
}

void turnIn(const Step& step, Axis first, Axis second)
{
    Grid& grid = step.grid;
    // An oblong keeps its shape only under half turns.
    const int quarters =
        grid.size(first) == grid.size(second) ? step.random.between(0, 3) : 2 * step.random.between(0, 1);
    if (quarters % 2 == 1)
        grid = transposed(grid, first, second);
    if (quarters == 1 || quarters == 2)
        grid = flipped(grid, first);
    if (quarters >= 2)
        grid = flipped(grid, second);
}

void quarterTurn(const Step& step)
{
    turnIn(step, Height, Width);
    if (step.settings.text("plane") == "any" && step.grid.size(Depth) > 1) {
        turnIn(step, Depth, Width);
        turnIn(step, Depth, Height);
    }
}

void rotate(const Step& step)
{
    const double radians = step.eitherWay("degrees") * std::numbers::pi / 180;
    const auto [narrow, wide] = std::minmax({step.grid.size(Height), step.grid.size(Width)});
    if (narrow == 1)
        return;
    const bool crops = step.settings.text("corners") == "crop" && !step.context.isLine;
    const double zoom = crops ? std::abs(std::cos(radians)) + std::abs(std::sin(radians)) * wide / narrow : 1;
    step.grid = rotated(step.grid, radians, zoom, step.border("corners"));
}

void resizedCrop(const Step& step)
{
    const double side = std::sqrt(step.within("area"));
    const std::vector<double> aspects = step.settings.numbers("aspect");
    const double widening = std::exp(step.random.uniform(std::log(aspects.front()), std::log(aspects.back())) / 2);
    const std::array shares{side, side / widening, side * widening};
    std::array<int, 3> start{};
    std::array<int, 3> sizes{};
    for (const Axis axis : allAxes) {
        const int size = step.grid.size(axis);
        sizes[axis] = static_cast<int>(std::clamp<double>(std::round(size * shares[axis]), 1, size));
        start[axis] = step.random.between(0, size - sizes[axis]);
    }
    step.grid = resized(cut(step.grid, start, sizes), step.context.sizes);
}

void brightness(const Step& step)
{
    const auto delta = static_cast<float>(step.eitherWay("delta")) * step.grid.white;
    for (float& value : step.grid.values)
        value += delta;
}

void contrast(const Step& step)
{
    const auto factor = static_cast<float>(step.within("range"));
    std::vector<float>& values = step.grid.values;
    const std::size_t channels = step.grid.extent.channels;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        double sum = 0;
        for (std::size_t at = channel; at < values.size(); at += channels)
            sum += values[at];
        const auto mean = static_cast<float>(sum / static_cast<double>(step.grid.extent.cells()));
        for (std::size_t at = channel; at < values.size(); at += channels)
            values[at] = mean + factor * (values[at] - mean);
    }
}

/// Grey has no colour to change.
template <typename Change>
void forEachColour(Grid& grid, Change change)
{
    for (std::size_t at = 0; grid.extent.channels == 3 && at < grid.values.size(); at += 3)
        change(std::span<float, 3>(&grid.values[at], 3));
}

void saturation(const Step& step)
{
    const auto factor = static_cast<float>(step.within("range"));
    forEachColour(step.grid, [&](std::span<float, 3> rgb) {
        const float grey = luminance(rgb.data());
        for (float& value : rgb)
            value = grey + factor * (value - grey);
    });
}

void hue(const Step& step)
{
    const auto turn = static_cast<float>(6 * step.eitherWay("delta"));
    forEachColour(step.grid, [&](std::span<float, 3> rgb) {
        const auto top = std::ranges::max_element(rgb) - rgb.begin();
        const float high = rgb[top];
        const float chroma = high - std::ranges::min(rgb);
        if (chroma <= 0)
            return;
        // In sixths of the HSV wheel, where red lies at 0, green at 2 and blue at 4.
        const float angle = static_cast<float>(2 * top) + (rgb[(top + 1) % 3] - rgb[(top + 2) % 3]) / chroma + turn;
        for (int channel = 0; channel < 3; ++channel) {
            const float apart = std::abs(angle - static_cast<float>(2 * channel));
            rgb[channel] = high - chroma * std::clamp(std::min(apart, std::abs(6 - apart)) - 1, 0.0F, 1.0F);
        }
    });
}

} // namespace

void augment(Grid& grid, const Settings& step, const AugmentContext& context, Random& random)
{
    static const std::map<std::string_view, void (*)(const Step&)> steps{
        {"shift", shift},           {"flip", flip},         {"quarter_turn", quarterTurn},
        {"rotate", rotate},         {"hue", hue},           {"resized_crop", resizedCrop},
        {"brightness", brightness}, {"contrast", contrast}, {"saturation", saturation}};
    steps.at(step.type())({grid, step, context, random});
}

} // namespace strata::data
