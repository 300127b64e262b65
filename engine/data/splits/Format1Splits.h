#pragma once

#include "data/corpus/Corpus.h"
#include "data/splits/Dealing.h"

/// A run of format 1 did not record its splits. These work them out again, and tell whether the data is still the same.
namespace strata::data {

/// For each of the rows, the index of one of the shares.
Bins dealAsFormat1(const Corpus& corpus, const std::vector<std::uint32_t>& rows, const std::vector<double>& shares);

/// Of the splits as they were dealt, without the unusable rows.
std::string format1Fingerprint(const Corpus& corpus);

} // namespace strata::data
