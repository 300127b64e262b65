#pragma once

#include "data/corpus/Corpus.h"

namespace strata::data {

/// Throws InputError where it cannot go on. Labels that do not suit the model's output are an error in `remarks`.
std::shared_ptr<Corpus> openCorpus(const Experiment& experiment, const Task& task, const Lineage& lineage,
                                   Remarks& remarks, const Progress& progress);

} // namespace strata::data
