#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// Learns from the training split what the experiment leaves open, and writes it into the corpus's resolved data:
/// white, the orientation, the spacing, the scale, the target scale and the direction of text. What is resolved
/// already, as in a stored run, stays and needs no rows.
void measureTrainingSplit(Corpus& corpus, const Model& model, Remarks& remarks, const Progress& progress);

} // namespace strata::data
