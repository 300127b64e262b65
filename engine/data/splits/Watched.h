#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// Picks the rows of each entry of `data.watch` from its split.
void pickWatchedRows(Corpus& corpus, Remarks& remarks);

} // namespace strata::data
