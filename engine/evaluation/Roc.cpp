#include "evaluation/Roc.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

RocTally::RocTally(std::vector<float> positives)
{
    m_hasNaN = std::erase_if(positives, [](float score) { return std::isnan(score); }) > 0;
    std::ranges::sort(positives);
    for (const float score : positives) {
        if (m_levels.empty() || score != m_levels.back()) {
            m_levels.push_back(score);
            m_positives.push_back(0);
        }
        ++m_positives.back();
    }
    m_negatives.resize(2 * m_levels.size() + 1);
}

void RocTally::place(float score)
{
    m_hasNaN = m_hasNaN || std::isnan(score);
    const auto level = std::ranges::lower_bound(m_levels, score);
    ++m_negatives[2 * (level - m_levels.begin()) + (level != m_levels.end() && *level == score ? 1 : 0)];
}

std::optional<Roc> RocTally::curve() const
{
    const double positives = std::reduce(m_positives.begin(), m_positives.end());
    const double negatives = std::reduce(m_negatives.begin(), m_negatives.end());
    if (positives == 0 || negatives == 0 || m_hasNaN)
        return std::nullopt;
    Roc roc{.points = {{0, 0}}};
    double found = 0;
    double falseAlarms = 0;
    for (std::size_t stretch = m_negatives.size(); stretch-- > 0;) {
        // No threshold parts equal scores.
        falseAlarms += m_negatives[stretch];
        found += stretch % 2 == 1 ? m_positives[stretch / 2] : 0;
        const Roc::Point last = roc.points.back();
        const Roc::Point next{falseAlarms / negatives, found / positives};
        roc.area += (next.falseAlarms - last.falseAlarms) * (next.found + last.found) / 2;
        if (next != last)
            extend(roc.points, next);
    }
    return roc;
}

std::optional<Roc> rocOf(const std::vector<Roc::Sample>& samples)
{
    std::vector<float> positives;
    for (const Roc::Sample& sample : samples) {
        if (sample.positive)
            positives.push_back(sample.score);
    }
    RocTally tally(std::move(positives));
    for (const Roc::Sample& sample : samples) {
        if (!sample.positive)
            tally.addNegative(sample.score);
    }
    return tally.curve();
}

} // namespace strata
