#include "layers/LayerRule.h"

#include "core/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace strata {

void LayerRule::requireSpatialAxes() const
{
    if (spatialAxes() == 0)
        reject({}, fmt::format("Its input is a flat list of {}, with no axis to move along. Put it before the layer "
                               "that flattens.",
                               counted(channels(), "value")));
}

void LayerRule::requireGroupsDivide(int count, const std::string& what) const
{
    const int groups = size("groups");
    if (count % groups == 0)
        return;
    const int common = std::gcd(channels(), output.back());
    int fitting = std::min(groups, common);
    while (common % fitting != 0)
        --fitting;
    reject("groups", fmt::format("{} cannot be split into {} equal groups.", counted(count, what), groups),
           Problem::Fix{"Use " + counted(fitting, "group"), std::int64_t{fitting}});
}

double volume(const Shape& shape)
{
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
}

void reject(std::string setting, std::string message, std::optional<Problem::Fix> fix)
{
    throw Problem{.setting = std::move(setting), .message = std::move(message), .fix = std::move(fix)};
}

} // namespace strata
