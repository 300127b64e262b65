#pragma once

#include "data/formats/Sample.h"
#include "data/transforms/Grid.h"

#include <functional>

namespace strata::data {

/// Lays slices with uneven gaps, or from a tilted gantry, onto a regular grid that holds all of them.
class Straightening {
public:
    /// The geometry must have slice offsets. Throws InputError with the cause alone, if the grid would be too large.
    Straightening(const Geometry& geometry, const std::array<int, 3>& storedSizes);

    const std::array<int, 3>& sizes() const { return m_sizes; }
    /// Values are interpolated by position, and a mask takes the nearest cell's class.
    Sample operator()(Sample sample) const;
    /// Calls `use` with each stored cell to which this one of the regular grid is the nearest.
    void forStoredCells(std::int64_t cell, const std::function<void(std::int64_t)>& use) const;

private:
    /// Adds a share of a stored slice, moved to its place, to a regular one.
    void blendSlice(const Sample& stored, int slice, float share, float* into) const;
    void copyMask(const Sample& stored, int slice, float* into) const;

    std::array<int, 3> m_storedSizes;
    std::array<int, 3> m_sizes{};
    double m_step;
    /// Where each stored slice starts, in cells of the regular grid.
    std::vector<std::array<double, 3>> m_starts;
    std::vector<std::vector<int>> m_slicesNear;
};

} // namespace strata::data
