#include "evaluation/Roc.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

void extend(std::vector<Roc::Point>& points, Roc::Point next)
{
    const Roc::Point& before = points[points.size() < 2 ? 0 : points.size() - 2];
    const bool isStraight = before.found == next.found || before.falseAlarms == next.falseAlarms;
    if (points.size() > 1 && isStraight)
        points.back() = next;
    else
        points.push_back(next);
}

} // namespace

std::optional<Roc> rocOf(std::vector<Roc::Sample> samples)
{
    const auto positives = static_cast<double>(std::ranges::count_if(samples, &Roc::Sample::positive));
    const double negatives = static_cast<double>(samples.size()) - positives;
    const bool hasNaN = std::ranges::any_of(samples, [](Roc::Sample sample) { return std::isnan(sample.score); });
    if (positives == 0 || negatives == 0 || hasNaN)
        return std::nullopt;

    std::ranges::sort(samples, std::greater(), &Roc::Sample::score);
    Roc roc{.points = {{0, 0}}};
    double found = 0;
    double falseAlarms = 0;
    for (auto sample = samples.begin(); sample != samples.end(); ++sample) {
        ++(sample->positive ? found : falseAlarms);
        // No threshold parts equal scores.
        if (sample + 1 != samples.end() && sample[1].score == sample->score)
            continue;
        const Roc::Point last = roc.points.back();
        const Roc::Point next{falseAlarms / negatives, found / positives};
        roc.area += (next.falseAlarms - last.falseAlarms) * (next.found + last.found) / 2;
        extend(roc.points, next);
    }
    return roc;
}

} // namespace strata
