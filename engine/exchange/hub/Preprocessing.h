#pragma once

#include "exchange/hub/Config.h"
#include "experiment/Data.h"

namespace strata::hub {

/// How a model's makers turn a picture into its input.
struct Preprocessing {
    Shape input;
    /// It has the fit and the scale.
    Data data;
    std::vector<std::string> notes;
};

/// `processor` is Transformers' preprocessor_config.json, if the model has one.
Preprocessing preprocessingOf(const HubConfig& config, const std::optional<JsonFile>& processor);

/// Gives the {height, width} for which the model was made, which its preprocessing need not keep to.
Shape nativeSizeOf(const HubConfig& config);

} // namespace strata::hub
