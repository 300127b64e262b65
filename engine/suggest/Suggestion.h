#pragma once

#include "suggest/Pretrained.h"

namespace strata {

struct SuggestionRequest {
    enum class Start {
        /// Pictures get the best pretrained model that can be had, if it is worth its time. All else starts from
        /// scratch.
        Automatic,
        Scratch,
        Pretrained,
        OwnModel
    };

    /// Its sources, splits and reading options stay. Its model counts only for Start::OwnModel.
    Experiment experiment;
    Start start = Start::Automatic;
    /// It is for Start::Pretrained, and must outlive the suggestion.
    const PretrainedModel* pretrained = nullptr;
    double minutes = 5;
    /// Where the run will train. Of a list, the first is measured.
    std::string device = "cpu";
    int threads = 0;
};

struct Suggestion {
    Experiment experiment;
    /// Whole sentences.
    std::vector<std::string> reasons;
    /// How long it should take.
    double seconds = 0;
    /// Unless it is null, the experiment still needs withWeightsOf() this.
    const PretrainedModel* pretrained = nullptr;
    Download download;
};

/// Looks at the data, measures the device, and proposes a whole experiment. It fetches no weights and writes nothing.
/// Throws InputError, or HubUnreachable for a pretrained model that was asked for.
Suggestion suggest(const SuggestionRequest& request, const Progress& progress = {});

} // namespace strata
