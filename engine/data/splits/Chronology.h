#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// Whether the training source is a time series.
bool isChronological(const Corpus& corpus);

/// Validates on the latest `share` of the windows, and trains on those that end before they begin. Those that lie
/// across that moment go into neither split. `recordedSplitOf` tells where earlier training has had a row: the moment
/// stays where it was, and never comes before anything that was trained on.
void divideByTime(Corpus& corpus, const std::vector<std::uint32_t>& rows, double share,
                  const std::function<std::optional<Split>(std::uint32_t row)>& recordedSplitOf, Remarks& remarks);

} // namespace strata::data
