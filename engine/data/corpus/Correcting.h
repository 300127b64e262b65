#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// The row's correction, or else one that names it and changes nothing.
Correction correctionOf(const Corpus& corpus, std::uint32_t row);

/// Gives the corpus a last part, without a split, of the files that corrections add, if there are any.
void addCorrectedFiles(Corpus& corpus, const Request& request);

/// To be called once the rows have their splits, which corrections thus never move, and before labels are resolved.
/// With `expectsAll`, it warns of those whose sample it does not find.
void applyCorrections(Corpus& corpus, const std::filesystem::path& folder, bool expectsAll, Remarks& remarks);

} // namespace strata::data
