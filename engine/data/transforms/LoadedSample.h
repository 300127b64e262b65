#pragma once

#include "data/formats/Sample.h"
#include "data/transforms/Grid.h"

#include <optional>

namespace strata::data {

/// What a target holds where its input was filled with a colour.
constexpr float unlabelledCell = ignoredPixel;

/// The sizes of a sample's file and mask, where its values are read as `extent`.
std::array<int, 3> fullSizesOf(const Sample& sample, const Extent& extent);

/// A sample on its way through the transforms. Every geometric transform is made of the moves below, each of which
/// keeps the input, the target and the geometry in step. They take the arguments of their namesakes in Grid.h.
struct LoadedSample {
    Grid input;
    /// A class number for each cell of the input. It is moved by nearest cells, and so never blended.
    std::optional<Grid> target;
    Geometry geometry;
    /// Of a patch: those of the sample that it was cut from, in the input's present units.
    std::optional<Moments> ofWhole;

    /// Takes over a sample's values, with its axes read as `extent`. Throws InputError with the cause alone, if its
    /// mask has another number of cells.
    static LoadedSample of(Sample sample, const Extent& extent);

    void cut(std::array<int, 3> start, std::array<int, 3> sizes, const Border& border = {});
    void resize(std::array<int, 3> sizes);
    void flip(Axis axis);
    void transpose(Axis first, Axis second);
    /// The orientation becomes that of the nearest quarter turn.
    void rotate(double radians, double zoom, const Border& border);
    void warp(const Grid& moves);

    /// The mask of a picture that was decoded smaller keeps its full size until this, or until both are resized.
    void alignTarget();
};

} // namespace strata::data
