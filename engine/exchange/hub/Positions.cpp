#include "exchange/hub/Positions.h"

#include <algorithm>
#include <cmath>

namespace strata::hub {
namespace {

/// Each input's share in one output.
using Taps = std::map<int, double>;

/// Keys' cubic convolution kernel.
double cubic(double distance, double a)
{
    const double x = std::abs(distance);
    if (x < 1)
        return ((a + 2) * x - (a + 3)) * x * x + 1;
    return x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
}

/// Beyond the edge, the last cell repeats.
Taps plainTaps(double centre, int length)
{
    Taps taps;
    const int below = static_cast<int>(std::floor(centre));
    for (int at = below - 1; at <= below + 2; ++at)
        taps[std::clamp(at, 0, length - 1)] += cubic(at - centre, -0.75);
    return taps;
}

/// The kernel widens as the grid shrinks, and what lies beyond the edge is left out of the mean.
Taps antialiasedTaps(double centre, int length, double shrinking)
{
    const double width = std::max(shrinking, 1.0);
    Taps taps;
    double sum = 0;
    for (int at = std::max(0, static_cast<int>(centre - 2 * width)); at < length && at < centre + 2 * width; ++at)
        sum += taps[at] = cubic((at - centre) / width, -0.5);
    for (auto& [at, share] : taps)
        share /= sum;
    return taps;
}

Tensor resampledAlong(int axis, const Tensor& grid, int outputs, Bicubic method)
{
    const int length = grid.shape[axis];
    const double shrinking = static_cast<double>(length) / outputs;
    const std::int64_t rows = axis == 0 ? 1 : grid.shape[0];
    const std::int64_t cell = elementCount(grid.shape) / rows / length;
    Tensor result{grid.shape, std::vector<float>(rows * outputs * cell)};
    result.shape[axis] = outputs;
    for (int output = 0; output < outputs; ++output) {
        const double centre = (output + 0.5) * shrinking - 0.5;
        const Taps taps =
            method == Bicubic::Plain ? plainTaps(centre, length) : antialiasedTaps(centre, length, shrinking);
        for (std::int64_t row = 0; row < rows; ++row) {
            float* to = &result.values[(row * outputs + output) * cell];
            for (const auto& [at, share] : taps) {
                const float* from = &grid.values[(row * length + at) * cell];
                for (std::int64_t value = 0; value < cell; ++value)
                    to[value] += static_cast<float>(share * from[value]);
            }
        }
    }
    return result;
}

} // namespace

Tensor resampled(const Tensor& grid, const Shape& size, Bicubic method)
{
    return resampledAlong(0, resampledAlong(1, grid, size[1], method), size[0], method);
}

} // namespace strata::hub
