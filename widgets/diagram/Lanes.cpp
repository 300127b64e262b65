#include "diagram/Lanes.h"

#include <algorithm>
#include <numeric>

namespace strata {

std::vector<int> assignLanes(const std::vector<LaneSpan>& spans)
{
    // In this order a span follows all that it encloses, so only the latest span in each lane matters.
    std::vector<std::size_t> order(spans.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t at) { return std::pair(spans[at].last, -spans[at].first); });

    std::vector<int> lanes(spans.size());
    std::vector<LaneSpan> latest;
    for (const std::size_t at : order) {
        const LaneSpan span = spans[at];
        const auto isEnclosed = [&](const LaneSpan& other) { return other.first >= span.first; };
        const auto isOver = [&](const LaneSpan& other) { return other.last < span.first; };
        const auto beyond = std::find_if(latest.rbegin(), latest.rend(), isEnclosed).base();
        const auto vacant = std::find_if(beyond, latest.end(), isOver);
        lanes[at] = static_cast<int>(vacant - latest.begin());
        if (vacant == latest.end())
            latest.push_back(span);
        else
            *vacant = span;
    }
    return lanes;
}

} // namespace strata
