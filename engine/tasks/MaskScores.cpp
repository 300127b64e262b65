#include "tasks/MaskScores.h"

namespace strata {
namespace {

/// Of the items that have a score.
template <typename Item, typename Score>
std::optional<double> meanScore(const std::vector<Item>& items, Score score)
{
    double sum = 0;
    int count = 0;
    for (const Item& item : items) {
        if (const std::optional<double> value = std::invoke(score, item)) {
            sum += *value;
            ++count;
        }
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
}

} // namespace

std::optional<double> OutlineScore::caseDice() const
{
    return meanScore(cases, &Overlap::dice);
}

std::optional<double> OutlineScore::caseIou() const
{
    return meanScore(cases, &Overlap::iou);
}

void MaskScores::add(const MaskTally& tally)
{
    ++m_cases;
    m_losses += tally.loss();
    m_classes.resize(tally.classes());
    for (int label = 0; label < tally.classes(); ++label) {
        const Overlap own = tally.overlap(label);
        OutlineScore& score = m_classes[label];
        score.label = label;
        score.pooled.actual += own.actual;
        score.pooled.predicted += own.predicted;
        score.pooled.hits += own.hits;
        if (own.dice())
            score.cases.push_back(own);
    }
}

std::vector<OutlineScore> MaskScores::classes() const
{
    std::vector<OutlineScore> scored = m_classes;
    std::erase_if(scored, [&](const OutlineScore& score) {
        return score.label == m_ignored || (score.label >= m_named && score.pooled.actual == 0);
    });
    return scored;
}

Metrics MaskScores::metrics() const
{
    if (m_cases == 0)
        return {};
    Metrics all{{"loss", m_losses / static_cast<double>(m_cases)}};
    const std::vector<OutlineScore> scored = classes();
    double pixels = 0;
    double hits = 0;
    for (const OutlineScore& score : scored) {
        pixels += static_cast<double>(score.pooled.actual);
        hits += static_cast<double>(score.pooled.hits);
    }
    if (pixels == 0)
        return all;
    const auto mean = [&](auto score) { return meanScore(scored, score).value_or(0); };
    all["accuracy"] = hits / pixels;
    all["dice"] = mean([](const OutlineScore& score) { return score.pooled.dice(); });
    all["iou"] = mean([](const OutlineScore& score) { return score.pooled.iou(); });
    all["case_dice"] = mean(&OutlineScore::caseDice);
    all["case_iou"] = mean(&OutlineScore::caseIou);
    return all;
}

} // namespace strata
