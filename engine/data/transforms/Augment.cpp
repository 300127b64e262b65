#include "data/transforms/Augment.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace strata::data {
namespace {

struct Step {
    const Settings& settings;
    const AugmentContext& context;
    Random& random;

    double within(std::string_view key) const
    {
        const std::vector<double> range = settings.numbers(key);
        return random.uniform(range.front(), range.back());
    }
    double eitherWay(std::string_view key) const { return random.uniform(-1, 1) * settings.number(key); }

    Border border(const Grid& grid, std::string_view key) const
    {
        if (context.isLine)
            return {.colour = borderMedian(grid)};
        const std::string& fill = settings.text(key);
        if (fill == "zero")
            return {};
        return {.kind = fill == "reflect" ? Border::Kind::Reflect : Border::Kind::Edge};
    }
};

void shift(LoadedSample& sample, const Step& step)
{
    const int pixels = static_cast<int>(step.settings.integer("pixels"));
    std::array<int, 3> start{};
    for (const Axis axis : allAxes)
        start[axis] = sample.input.size(axis) > 1 ? step.random.between(-pixels, pixels) : 0;
    sample.cut(start, sample.input.extent.sizes, step.border(sample.input, "fill"));
}

void flip(LoadedSample& sample, const Step& step)
{
    constexpr std::array names{"depth", "vertical", "horizontal"};
    const std::string& chosen = step.settings.text("axis");
    for (const Axis axis : allAxes) {
        if ((chosen == "all" || chosen == names[axis]) && step.random.chance(0.5))
            sample.flip(axis);
    }
}

void turnIn(LoadedSample& sample, const Step& step, Axis first, Axis second)
{
    const Grid& grid = sample.input;
    // An oblong keeps its shape only under half turns.
    const int quarters =
        grid.size(first) == grid.size(second) ? step.random.between(0, 3) : 2 * step.random.between(0, 1);
    if (quarters % 2 == 1)
        sample.transpose(first, second);
    if (quarters == 1 || quarters == 2)
        sample.flip(first);
    if (quarters >= 2)
        sample.flip(second);
}

void quarterTurn(LoadedSample& sample, const Step& step)
{
    turnIn(sample, step, Height, Width);
    if (step.settings.text("plane") == "any" && sample.input.size(Depth) > 1) {
        turnIn(sample, step, Depth, Width);
        turnIn(sample, step, Depth, Height);
    }
}

void rotate(LoadedSample& sample, const Step& step)
{
    const double radians = step.eitherWay("degrees") * std::numbers::pi / 180;
    const auto [narrow, wide] = std::minmax({sample.input.size(Height), sample.input.size(Width)});
    if (narrow == 1)
        return;
    const bool crops = step.settings.text("corners") == "crop" && !step.context.isLine;
    const double zoom = crops ? std::abs(std::cos(radians)) + std::abs(std::sin(radians)) * wide / narrow : 1;
    sample.rotate(radians, zoom, step.border(sample.input, "corners"));
}

void resizedCrop(LoadedSample& sample, const Step& step)
{
    const double side = std::sqrt(step.within("area"));
    const std::vector<double> aspects = step.settings.numbers("aspect");
    const double widening = std::exp(step.random.uniform(std::log(aspects.front()), std::log(aspects.back())) / 2);
    const std::array shares{side, side / widening, side * widening};
    std::array<int, 3> start{};
    std::array<int, 3> sizes{};
    for (const Axis axis : allAxes) {
        const int size = sample.input.size(axis);
        sizes[axis] = static_cast<int>(std::clamp<double>(std::round(size * shares[axis]), 1, size));
        start[axis] = step.random.between(0, size - sizes[axis]);
    }
    sample.cut(start, sizes);
    sample.resize(step.context.sizes);
}

void elastic(LoadedSample& sample, const Step& step)
{
    const std::array sizes = sample.input.extent.sizes;
    const auto knotsFor = [&](int finer) {
        std::array<int, 3> knots{};
        for (const Axis axis : allAxes)
            knots[axis] =
                std::min(sizes[axis], finer * (1 + ceilDivide<int>(sizes[axis], step.settings.integer("every"))));
        return knots;
    };
    Grid moves({knotsFor(1), 3});
    const double deviation = step.settings.number("pixels");
    for (float& move : moves.values)
        move = static_cast<float>(deviation * step.random.normal());
    // Growing in two stages rounds off the creases between the knots.
    sample.warp(resized(resized(std::move(moves), knotsFor(2)), sizes));
}

void powerCurve(Grid& grid, const Step& step)
{
    const std::vector<double> range = step.settings.numbers("range");
    const auto exponent =
        static_cast<float>(std::exp(step.random.uniform(std::log(range.front()), std::log(range.back()))));
    const auto [least, most] = std::ranges::minmax(grid.values);
    if (least == most)
        return;
    for (float& value : grid.values)
        value = least + (most - least) * std::pow((value - least) / (most - least), exponent);
}

void noise(Grid& grid, const Step& step)
{
    const double deviation =
        step.random.uniform() * step.settings.number("deviation") * Moments::of(grid.values).deviation;
    for (float& value : grid.values)
        value += static_cast<float>(deviation * step.random.normal());
}

void brightness(Grid& grid, const Step& step)
{
    const auto delta = static_cast<float>(step.eitherWay("delta")) * grid.white;
    for (float& value : grid.values)
        value += delta;
}

void contrast(Grid& grid, const Step& step)
{
    const auto factor = static_cast<float>(step.within("range"));
    std::vector<float>& values = grid.values;
    const std::size_t channels = grid.extent.channels;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        double sum = 0;
        for (std::size_t at = channel; at < values.size(); at += channels)
            sum += values[at];
        const auto mean = static_cast<float>(sum / static_cast<double>(grid.extent.cells()));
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

void saturation(Grid& grid, const Step& step)
{
    const auto factor = static_cast<float>(step.within("range"));
    forEachColour(grid, [&](std::span<float, 3> rgb) {
        const float grey = luminance(rgb.data());
        for (float& value : rgb)
            value = grey + factor * (value - grey);
    });
}

void hue(Grid& grid, const Step& step)
{
    const auto turn = static_cast<float>(6 * step.eitherWay("delta"));
    forEachColour(grid, [&](std::span<float, 3> rgb) {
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

void augment(LoadedSample& sample, const Settings& step, const AugmentContext& context, Random& random)
{
    static const std::map<std::string_view, void (*)(LoadedSample&, const Step&)> geometric{
        {"shift", shift},
        {"flip", flip},
        {"quarter_turn", quarterTurn},
        {"rotate", rotate},
        {"resized_crop", resizedCrop},
        {"elastic", elastic}};
    static const std::map<std::string_view, void (*)(Grid&, const Step&)> photometric{
        {"brightness", brightness}, {"contrast", contrast}, {"saturation", saturation}, {"hue", hue},
        {"gamma", powerCurve},      {"noise", noise}};
    if (const auto found = geometric.find(step.type()); found != geometric.end())
        found->second(sample, {step, context, random});
    else
        photometric.at(step.type())(sample.input, {step, context, random});
}

} // namespace strata::data
