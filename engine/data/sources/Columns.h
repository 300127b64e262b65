#pragma once

#include "data/sources/Part.h"

/// Which of a table's columns plays which part, where the source does not say.
namespace strata::data {

std::shared_ptr<const Table> openTable(const std::filesystem::path& file, const Request& request);

std::optional<int> pathColumn(const Table& table, const Request& request);

/// The column whose rows say "train", "validation" or "test".
std::optional<int> splitColumn(const Table& table);

/// The column that plainly names a patient, a subject or a scan. Of several, the one with the largest groups: a patient
/// has studies, and a study has scans.
std::optional<int> groupColumn(const Table& table);

/// The label, or several targets, as the source's options or the header name them. Empty if neither does.
std::vector<int> namedLabelColumns(const Table& table, const Request& request);

/// Those that could be labels or features: not blank, not `taken`, and not an id, a group, a fold or a split.
std::vector<int> spareColumns(const Table& table, const Request& request, const std::vector<int>& taken);

bool isNumericColumn(const Table& table, int column);

Labels readLabels(const Table& table, const std::vector<int>& columns, std::size_t firstRow, std::size_t count,
                  const Request& request);

/// Takes the rows with more fields than the table has columns out of a part.
void leaveOutOverflowingRows(Part& part, const Request& request);

} // namespace strata::data
