#include "Plain.h"

#include "core/Random.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <ranges>

namespace strata::plain {
namespace {

struct Sizes {
    explicit Sizes(const Convolution& shape) : inputs(shape.samples), outputs(shape.samples)
    {
        for (const WindowAxis& axis : shape.window) {
            inputs *= axis.input;
            outputs *= axis.output();
            taps *= axis.size;
        }
    }

    std::int64_t inputs;
    std::int64_t outputs;
    std::int64_t taps = 1;
};

/// -1 for padding.
std::int64_t inputPosition(const Window& window, std::int64_t output, std::int64_t tap)
{
    std::int64_t position = 0;
    std::int64_t step = 1;
    for (const auto& axis : window | std::views::reverse) {
        const std::int64_t cell =
            output % axis.output() * axis.stride + tap % axis.size * axis.dilation - axis.padding.before;
        if (cell < 0 || cell >= axis.input)
            return -1;
        position += cell * step;
        step *= axis.input;
        output /= axis.output();
        tap /= axis.size;
    }
    return output * step + position;
}

} // namespace

Values randomValues(std::int64_t count, std::uint64_t seed)
{
    Random random(seed, Purpose::Weights);
    Values values(count);
    std::ranges::generate(values, [&] { return static_cast<float>(random.uniform(-1, 1)); });
    return values;
}

Values roundedToBf16(Values values)
{
    for (float& value : values) {
        const auto bits = std::bit_cast<std::uint32_t>(value);
        value = std::bit_cast<float>((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
    }
    return values;
}

double error(std::span<const float> actual, std::span<const float> expected)
{
    if (actual.size() != expected.size() || std::ranges::any_of(actual, [](float value) { return std::isnan(value); }))
        return std::numeric_limits<double>::infinity();
    float largest = 0;
    float difference = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
        largest = std::max(largest, std::abs(expected[i]));
        difference = std::max(difference, std::abs(actual[i] - expected[i]));
    }
    return difference / largest;
}

Operands::Operands(const Convolution& convolution) : shape(convolution), bias(randomValues(shape.outputChannels, 1))
{
    const Sizes sizes(shape);
    x = randomValues(sizes.inputs * shape.inputChannels, 2);
    weight = randomValues(sizes.taps * shape.outputChannels * (shape.inputChannels / shape.groups), 3);
    dy = randomValues(sizes.outputs * shape.outputChannels, 4);
}

Passes convolve(const Operands& given)
{
    const Convolution& shape = given.shape;
    const Sizes sizes(shape);
    const int filters = shape.outputChannels;
    const int inGroup = shape.inputChannels / shape.groups;
    std::vector<double> y(given.dy.size()), dx(given.x.size()), dWeight(given.weight.size()), dBias(filters);
    for (std::int64_t out = 0; out < std::ssize(y); ++out) {
        y[out] = given.bias[out % filters];
        dBias[out % filters] += given.dy[out];
    }
    for (std::int64_t pair = 0; pair < sizes.outputs * sizes.taps; ++pair) {
        const std::int64_t input = inputPosition(shape.window, pair / sizes.taps, pair % sizes.taps);
        for (int filter = 0; input >= 0 && filter < filters; ++filter) {
            const std::int64_t out = pair / sizes.taps * filters + filter;
            std::int64_t in = input * shape.inputChannels + filter / (filters / shape.groups) * inGroup;
            std::int64_t weight = filter * inGroup * sizes.taps + pair % sizes.taps;
            for (int channel = 0; channel < inGroup; ++channel, ++in, weight += sizes.taps) {
                y[out] += 1.0 * given.x[in] * given.weight[weight];
                dx[in] += 1.0 * given.dy[out] * given.weight[weight];
                dWeight[weight] += 1.0 * given.dy[out] * given.x[in];
            }
        }
    }
    const auto narrowed = [](const std::vector<double>& values) { return Values(values.begin(), values.end()); };
    return {.y = narrowed(y), .dx = narrowed(dx), .dWeight = narrowed(dWeight), .dBias = narrowed(dBias)};
}

double error(const Passes& actual, const Passes& expected)
{
    return std::max({error(actual.y, expected.y), error(actual.dx, expected.dx),
                     error(actual.dWeight, expected.dWeight), error(actual.dBias, expected.dBias)});
}

Factors::Factors(const MatrixProduct& sizes)
    : product(sizes),
      left(randomValues(sizes.rows * sizes.depth, 1)),
      right(randomValues(sizes.depth * sizes.columns, 2)),
      before(randomValues(sizes.rows * sizes.columns, 3))
{
}

Values multiply(const Factors& given)
{
    const auto& [product, left, right, before] = given;
    Values result(before.size());
    const auto [rows, columns, depth, transposeLeft, transposeRight, accumulate] = product;
    for (std::int64_t cell = 0; cell < rows * columns; ++cell) {
        const std::int64_t row = cell / columns;
        const std::int64_t column = cell % columns;
        double sum = accumulate ? before[cell] : 0;
        for (std::int64_t step = 0; step < depth; ++step)
            sum += 1.0 * left[transposeLeft ? step * rows + row : row * depth + step] *
                   right[transposeRight ? column * depth + step : step * columns + column];
        result[cell] = static_cast<float>(sum);
    }
    return result;
}

std::vector<Factors> everyForm(std::int64_t rows, std::int64_t columns, std::int64_t depth)
{
    constexpr int count = 8;
    std::vector<Factors> forms;
    forms.reserve(count);
    for (int form = 0; form < count; ++form)
        forms.emplace_back(MatrixProduct{rows, columns, depth, (form & 1) != 0, (form & 2) != 0, (form & 4) != 0});
    return forms;
}

Convolution convolution(int samples, const Shape& sizes, int inputs, int outputs, int kernel, int stride)
{
    Convolution shape{.samples = samples, .inputChannels = inputs, .outputChannels = outputs};
    for (const int size : sizes)
        shape.window.push_back({.input = size, .size = kernel, .stride = stride, .padding = {kernel / 2, kernel / 2}});
    return shape;
}

} // namespace strata::plain
