#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// Puts every row in a split: that of its part, or for training rows the one that folds or the validation share give.
void divideRows(Corpus& corpus, Remarks& remarks);

/// Picks the rows of each entry of `data.watch` from its split.
void pickWatchedRows(Corpus& corpus, Remarks& remarks);

} // namespace strata::data
