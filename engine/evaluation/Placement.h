#pragma once

#include "core/Tensors.h"
#include "graph/Plan.h"

/// Where the values inside a model lie over its input.
namespace strata {

/// The positions of a layer's output, as a grid over the input.
struct Placement {
    /// It has a size for each of the input's spatial axes.
    Shape grid;
    /// In a sequence, the grid's cells are the steps from this one on. The others, such as a class token, lie nowhere.
    int first = 0;
    /// Its steps are the columns of an image.
    bool isColumns = false;

    bool operator==(const Placement&) const = default;
};

/// Gives one for each node, and none where the positions are lost, as after a flatten or within windows of attention.
std::vector<std::optional<Placement>> placementsOf(const Plan& plan);

/// Turns one sample's output into [grid..., channels].
Tensor onGrid(const Tensor& output, const Placement& placement);

/// Whether the layer keeps just one step of a sequence.
bool takesOneStep(const PlannedLayer& layer);

} // namespace strata
