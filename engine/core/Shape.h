#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace strata {

/// Sizes by axis. A sample's shape has its channels last and no batch axis.
using Shape = std::vector<int>;

std::int64_t elementCount(const Shape& shape);

/// Without its axes of size 1.
Shape squeezed(Shape shape);

/// "28×28×1"
std::string formatShape(const Shape& shape);

template <typename Integer>
constexpr Integer ceilDivide(Integer dividend, Integer divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/// Cells added before and after one axis.
struct Padding {
    int before = 0;
    int after = 0;

    auto operator<=>(const Padding&) const = default;
};

/// How a kernel or a pooling window slides along one axis.
struct WindowAxis {
    int input = 1;
    int size = 1;
    int stride = 1;
    int dilation = 1;
    Padding padding;

    int extent() const { return (size - 1) * dilation + 1; }
    int padded() const { return padding.before + input + padding.after; }
    int output() const { return (padded() - extent()) / stride + 1; }

    auto operator<=>(const WindowAxis&) const = default;
};

/// One entry for each spatial axis.
using Window = std::vector<WindowAxis>;

} // namespace strata
