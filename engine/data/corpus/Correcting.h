#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// The row's correction, or else one that names it and changes nothing.
Correction correctionOf(const Corpus& corpus, std::uint32_t row);

/// To be called once the rows have their splits, which corrections thus never move, and before labels are resolved.
/// With `expectsAll`, it warns of those whose sample it does not find.
void applyCorrections(Corpus& corpus, const std::filesystem::path& folder, bool expectsAll, Remarks& remarks);

} // namespace strata::data
