#pragma once

#include "evaluation/Example.h"
#include "viewer/Scene.h"

/// Files that are no part of the data, as the viewer and the corrections see them.
namespace strata {

/// Names it as a sample to add. None for an item of an array or a table, which is no file of its own, and for a file
/// in the folders of the experiment's data.
std::optional<Correction> additionOf(const InputOrigin& origin, const Experiment& experiment);

/// Slow: reads it whole, and predicts its mask if the model gives one. Throws InputError.
ViewedSample viewedInput(const TrainedModel& model, const ListedInput& input, const Progress& progress);

} // namespace strata
