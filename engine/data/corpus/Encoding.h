#pragma once

#include "data/corpus/Corpus.h"

/// From a table's columns to the model's inputs.
namespace strata::data {

/// The features as all the rows that may train would have them. However those rows are divided, an input of this width
/// has room. Empty without a table.
std::vector<Feature> widestFeatures(const std::vector<Part>& parts, Split training, const Progress& progress);

/// Learns the encoding from the training split, unless the data has one, and has every table use it. Throws
/// InputError if the model's input has no room for it.
void encodeTables(Corpus& corpus, const Progress& progress);

/// A measured mean and deviation, changed so that one-hot inputs and flags stay 0 and 1. A rare category would
/// otherwise be a spike of many deviations.
Settings withPlainIndicators(Settings scale, const std::vector<Feature>& features);

} // namespace strata::data
