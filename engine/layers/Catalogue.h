#pragma once

#include "layers/LayerType.h"

#include <functional>
#include <string_view>

namespace strata {

/// Every type of layer, in the order of the palette and the manual.
const std::vector<std::reference_wrapper<const LayerType>>& layerCatalogue();

/// Returns null for an unknown type.
const LayerType* findLayerType(std::string_view type);
const LayerType& typeOf(const Settings& layerSettings);

/// Gives the main settings in a few words, such as "64 of 5×5, stride 2". The number of spatial axes of the layer's
/// input turns a kernel of 5 into "5×5".
std::string describeSettings(const Settings& settings, int spatialAxes = 2);

} // namespace strata
