#include "core/Shape.h"

#include <fmt/format.h>

#include <functional>
#include <numeric>

namespace strata {

std::int64_t elementCount(const Shape& shape)
{
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

Shape squeezed(Shape shape)
{
    std::erase(shape, 1);
    return shape;
}

std::string formatShape(const Shape& shape)
{
    return fmt::format("{}", fmt::join(shape, "×"));
}

} // namespace strata
