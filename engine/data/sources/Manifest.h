#pragma once

#include "data/sources/Part.h"

namespace strata::data {

/// The column that names a file for each row, with or without its ending. None in a table of features.
std::optional<int> pathColumn(const Table& table, const Request& request);

/// The column that names each file's mask.
std::optional<int> maskColumn(const Table& table, const Request& request);

/// Whether a list of names without endings has lost its first row to a header that it does not have.
bool namesFileInHeader(const Table& table, int paths, const Request& request);

Part readManifest(const Table& table, int paths, const Request& request);

} // namespace strata::data
