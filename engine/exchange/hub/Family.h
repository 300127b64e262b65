#pragma once

#include "exchange/hub/Config.h"
#include "exchange/hub/Parts.h"

namespace strata::hub {

/// Builds a model for an input [H, W, C]. It reads the sizes from the stored tensors, and knows the rest.
using Blueprint = std::function<Parts(const StoredModule& model, const Shape& input)>;

/// Architectures that differ only in their sizes. Each is defined in a file under families/.
struct ModelFamily {
    /// A message names it so: "timm's ResNet".
    const char* title;
    /// It is a pattern for HubConfig::is(), and must not match a variant that computes differently with the same
    /// tensors.
    const char* architectures;
    /// Refuses a setting that it cannot follow, which it can do before any weights are downloaded.
    Blueprint (*read)(const HubConfig& config);
};

ModelFamily timmResNets();
ModelFamily timmMobileNets();
ModelFamily timmEfficientNets();
ModelFamily timmConvNeXts();
ModelFamily timmViTs();
ModelFamily transformersResNets();
ModelFamily transformersViTs();
ModelFamily transformersDinov2s();

/// Throws InputError for an architecture that no family has.
Blueprint blueprintOf(const HubConfig& config);

/// A model with a head keeps the rest in a module of that name, and one without has it at the top.
StoredModule backboneOf(const StoredModule& model, const std::string& name);

} // namespace strata::hub
