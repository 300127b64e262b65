#pragma once

#include "core/Progress.h"
#include "experiment/Experiment.h"

#include <optional>

namespace strata {

/// A model of the gallery. All but its weights is known without the hub.
struct PretrainedModel {
    /// It is "hf:OWNER/NAME", or a folder in the hub's layout.
    std::string source;
    std::string licence;
    std::int64_t bytes = 0;
    /// It has a title, a description and the scaling of the pictures, and its model ends at the pooled features.
    Experiment experiment;
};

/// The best for photos come first. See docs/pretrained.md for the measurements behind that.
const std::vector<PretrainedModel>& pretrainedModels();

/// What the user must agree to before the weights are fetched.
struct Download {
    /// It is 0 if the cache has them.
    std::int64_t bytes = 0;
    std::string licence;
};

/// Asks the hub or its cache, and fetches no weights. Throws InputError or HubUnreachable.
Download downloadOf(const PretrainedModel& model, const Progress& progress = {});

/// Models of the gallery, the best first.
using Ranking = std::vector<const PretrainedModel*>;

Ranking modelsForPictures();
/// All of an encoder is trained, so the quick ones come first.
Ranking encodersForMasks();

/// The first that the hub or its cache has. If there is none, it throws as downloadOf() did.
std::pair<const PretrainedModel*, Download> bestAvailable(const Ranking& ranking, const Progress& progress = {});

/// Fetches the weights, fits them to the experiment's input, and writes them under the name of `file`, or one like it.
/// Returns the experiment, which starts from them.
Experiment withWeightsOf(const PretrainedModel& model, Experiment experiment, const std::filesystem::path& file,
                         const Progress& progress = {});

} // namespace strata
