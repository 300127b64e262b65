#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// What a sample is known by, whatever its name and place. Samples with one `content` are copies of each other.
struct Identity {
    /// See Store::probe(). It is there for every sample, so it recognises one after its source has outgrown decoding.
    std::uint64_t probe = 0;
    /// See Store::contentHash(). It is the probe again for a sample that was not decoded.
    std::uint64_t content = 0;
};

/// One for each row. It decodes every sample if that takes a few seconds, and otherwise only those whose probes agree.
std::vector<Identity> identifyRows(const Corpus& corpus, const Progress& progress);

} // namespace strata::data
