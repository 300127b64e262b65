#pragma once

#include "inspect/CheckpointScorer.h"
#include "viewer/SampleViewer.h"

/// What the viewer shows of a model's results. Masks are predicted as they are shown.
namespace strata {

/// `rows` are among those that were scored.
ViewerSource viewerSourceOf(std::shared_ptr<const TrainedModel> model, std::shared_ptr<const ScoredSplit> scored,
                            std::vector<std::uint32_t> rows);

/// The samples of files or folders, which take a while to list. A fault is told when its sample is shown.
ViewerSource viewerSourceOf(std::shared_ptr<const TrainedModel> model, const std::vector<std::filesystem::path>& paths);

} // namespace strata
