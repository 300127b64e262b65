#pragma once

#include <vector>

namespace strata {

/// The stretch over which a line needs a lane, with both of its ends.
struct LaneSpan {
    int first = 0;
    int last = 0;
};

/// Gives each span a lane, counted from 0. Spans that overlap get different lanes, and one that lies within another
/// gets the lower, so that nested lines do not cross.
std::vector<int> assignLanes(const std::vector<LaneSpan>& spans);

} // namespace strata
