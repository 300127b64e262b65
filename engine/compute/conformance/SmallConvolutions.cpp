#include "compute/conformance/SmallConvolutions.h"

#include "core/Random.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

namespace strata::conformance {
namespace {

WindowAxis halfPaddedAxis(int input, int size, int stride)
{
    return {.input = input, .size = size, .stride = stride, .padding = {size / 2, size / 2}};
}

WindowAxis randomSmallAxis(Random& random, int largestKernel)
{
    WindowAxis axis{.input = random.between(1, 8),
                    .size = random.between(1, largestKernel),
                    .stride = random.between(1, 3),
                    .dilation = random.chance(0.2) ? 2 : 1};
    const int extent = axis.extent();
    axis.padding = random.chance(0.6) ? Padding{(extent - 1) / 2, extent / 2}
                                      : Padding{random.between(0, extent - 1), random.between(0, extent - 1)};
    axis.padding.after += std::max(extent - axis.padded(), 0);
    return axis;
}

Convolution randomSmallConvolution(int index)
{
    // Part of a vector, whole vectors, and enough to be rounded to bf16.
    constexpr std::array channels = {1, 3, 8, 16, 20, 32, 32, 40};
    Random random(1, Purpose::Synthesis, 0, index);
    Convolution shape{.samples = random.between(2, 3), .window = Window(1 + index % 3)};
    const int largestKernel = shape.window.size() == 3 ? 4 : 7;
    std::ranges::generate(shape.window, [&] { return randomSmallAxis(random, largestKernel); });
    shape.groups = random.chance(0.2) ? 2 : 1;
    shape.inputChannels = shape.groups * channels.at(random.below(channels.size()));
    shape.outputChannels = shape.groups * channels.at(random.below(channels.size()));
    return shape;
}

} // namespace

std::vector<Convolution> knownHardConvolutions()
{
    const auto cube = [](int input, int size, int stride) { return Window(3, halfPaddedAxis(input, size, stride)); };
    const WindowAxis oneCell = halfPaddedAxis(1, 3, 2);
    return {{2, cube(6, 7, 2), 1, 16},
            {2, {oneCell, oneCell}, 32, 32},
            {2, {halfPaddedAxis(4, 3, 2), oneCell}, 32, 32},
            {2, {halfPaddedAxis(33, 3, 2), oneCell}, 32, 32},
            {2, {oneCell, halfPaddedAxis(33, 3, 2)}, 32, 32},
            {2, cube(1, 3, 2), 32, 32},
            {2, cube(3, 3, 2), 32, 32},
            {2, cube(4, 5, 2), 32, 32},
            {2, Window(3, {.input = 4, .size = 5, .stride = 2, .padding = {1, 2}}), 32, 32},
            {2, cube(1, 5, 1), 32, 32},
            {2, cube(1, 7, 1), 32, 32}};
}

std::vector<Convolution> randomSmallConvolutions(int count)
{
    std::vector<Convolution> shapes(count);
    for (int index = 0; index < count; ++index)
        shapes[index] = randomSmallConvolution(index);
    return shapes;
}

std::string describeConvolution(const Convolution& shape)
{
    const auto byAxis = [&](auto valueOf) {
        std::string text;
        for (const WindowAxis& axis : shape.window)
            text += fmt::format("{}{}", text.empty() ? "" : "×", std::invoke(valueOf, axis));
        return text;
    };
    const auto padding = [](const WindowAxis& axis) {
        return fmt::format("{}+{}", axis.padding.before, axis.padding.after);
    };
    const bool isDilated = std::ranges::any_of(shape.window, [](const WindowAxis& axis) { return axis.dilation > 1; });
    return fmt::format("{}, kernel {}, stride {}{}, padding {}, {} to {} channels{}", byAxis(&WindowAxis::input),
                       byAxis(&WindowAxis::size), byAxis(&WindowAxis::stride),
                       isDilated ? ", dilation " + byAxis(&WindowAxis::dilation) : "", byAxis(padding),
                       shape.inputChannels, shape.outputChannels, shape.groups > 1 ? " in groups" : "");
}

} // namespace strata::conformance
