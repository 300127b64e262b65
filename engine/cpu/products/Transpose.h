#pragma once

#include "cpu/Vectors.h"

namespace strata::cpu {

/// Rows of floats that lie `step` apart.
struct Rows {
    float* values = nullptr;
    Index step = 0;

    float* operator[](Index row) const { return values + row * step; }
    Rows from(Index row, Index column = 0) const { return {(*this)[row] + column, step}; }
};

/// Each column of `from` becomes a row of `to`, which is filled up with zeros to whole vectors.
void transpose(Rows from, Index rows, Index columns, Rows to);
/// Each column of `from` is added to a row of `to`.
void addTransposed(Rows from, Index rows, Index columns, Rows to);

} // namespace strata::cpu
