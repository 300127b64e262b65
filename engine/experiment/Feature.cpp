#include "experiment/Feature.h"

namespace strata {

std::int64_t encodedWidth(const std::vector<Feature>& features)
{
    std::int64_t width = 0;
    for (const Feature& feature : features)
        width += feature.width();
    return width;
}

} // namespace strata
