#pragma once

#include "data/sources/Part.h"

/// Finds and reads the labels of a manifest, a table or an index.
namespace strata::data {

/// Whether the other columns are features, or only tell of samples that lie elsewhere.
enum class Beside { Features, Samples };

/// The label, or several targets, as the source's options, the training data or the header name them. Empty if none
/// does. Those that are `taken` are chosen only by an option.
std::vector<int> namedLabelColumns(const Table& table, Beside beside, const std::vector<int>& taken,
                                   const Request& request);

/// The same, or else a guess: the first after a manifest's path, or the last of a table. Throws InputError if there is
/// none.
std::vector<int> labelColumns(const Table& table, Beside beside, const std::vector<int>& taken, const Request& request);

Labels readLabels(const Table& table, const std::vector<int>& columns, std::size_t firstRow, std::size_t count,
                  const Request& request);

/// Notes the columns among the part's resolved options.
void noteLabelColumns(Part& part, const Table& table, const std::vector<int>& columns, const Request& request);

} // namespace strata::data
