#pragma once

#include "diff/Diff.h"
#include "diff/Outline.h"

namespace strata {

DiffRow::Side sideOf(const Outline::Step& step);

/// Makes one row of those that differ only in the copy of a block they lie in.
std::vector<DiffRow> foldCopies(std::vector<DiffRow> rows);

/// Makes one row of neighbours that cost nothing and have the same reason, such as the layers of a renamed block.
std::vector<DiffRow> joinNeighbours(const std::vector<DiffRow>& rows);

} // namespace strata
