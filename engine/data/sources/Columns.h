#pragma once

#include "data/sources/Part.h"

/// Which of a table's columns plays which part, where the source does not say.
namespace strata::data {

std::shared_ptr<const Table> openTable(const std::filesystem::path& file, const Request& request);

/// The column whose rows say "train", "validation" or "test".
std::optional<int> splitColumn(const Table& table);

/// The column that plainly names a patient, a subject or a scan. Of several, the one with the largest groups: a patient
/// has studies, and a study has scans.
std::optional<int> groupColumn(const Table& table);

/// Whether it names rows or groups, and so says nothing about them.
bool isIdColumn(const Table& table, int column);

/// Those that tell a table's rows apart for its user, but for the `taken` ones.
std::vector<int> idColumns(const Table& table, const std::vector<int>& taken);

/// The column that the training data had for the setting `key`, if this table has it too.
std::optional<int> columnAsInTraining(const Table& table, std::string_view key, const Request& request);

/// Those that could be labels or features: not blank, not `taken`, and not an id, a group, a fold or a split.
std::vector<int> spareColumns(const Table& table, const Request& request, const std::vector<int>& taken);

enum class ColumnKind {
    Numbers,
    Categories,
    /// Free text, names and dates, whose values seldom come again.
    Text
};

ColumnKind kindOfColumn(const Table& table, int column);

/// Whether at least half of its cells are plain numbers.
bool isNumericColumn(const Table& table, int column);

/// Takes the rows with more fields than the table has columns out of a part.
void leaveOutOverflowingRows(Part& part, const Request& request);

/// As Table::require(). Someone who predicts has not set `key`, and is told what the model reads instead.
int requireInput(const Table& table, std::string_view name, std::string_view key, const Request& request);

} // namespace strata::data
