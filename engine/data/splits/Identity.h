#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// One for each row. It decodes every sample if that takes a few seconds, and otherwise only those whose probes agree.
std::vector<Identity> identifyRows(const Corpus& corpus, const Progress& progress);

} // namespace strata::data
