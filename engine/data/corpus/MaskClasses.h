#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// Learns which values of the masks are which classes, and writes that into the corpus's resolved data. Values that are
/// resolved already, as in a stored run, stay and need no mask to be read.
void resolveMaskClasses(Corpus& corpus, Remarks& remarks, const Progress& progress);

} // namespace strata::data
