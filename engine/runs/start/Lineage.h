#pragma once

#include "data/Dataset.h"
#include "runs/start/RunRequest.h"
#include "runs/store/TrainedModel.h"

/// Opens data for a run that is or starts from a stored one, so that it holds out nothing which that was trained on.
/// Each throws InputError.
namespace strata {

/// For training: a resumed run keeps its splits, and a fork or a run with `training.init` deals them around what its
/// weights have seen.
Dataset openTrainingData(const RunRequest& request, const Plan& plan, const Progress& progress = {});

/// For scoring, with the splits of the model's run. If `asked` has a source of its own, only that is opened.
Dataset openScoringData(const TrainedModel& model, std::optional<Split> asked = {}, const Progress& progress = {});

/// Lets a run on this machine that starts from exported weights know what they were trained on. The export itself
/// holds no trace of its samples, since it is made to be passed on.
void rememberLineage(const RunFolder& run, const Tensors& exported);

} // namespace strata
