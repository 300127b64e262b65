#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// Fills in the corpus's groups: by the column that `data.group` names, or else by a column that plainly names a
/// patient, or by the subfolders of the classes. What it chose goes into the resolved data, and into a note.
/// The patients of DICOM headers are groups beside those.
void findGroups(Corpus& corpus, Remarks& remarks);

} // namespace strata::data
