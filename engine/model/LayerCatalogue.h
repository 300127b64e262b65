#pragma once

#include "model/Model.h"

#include <string_view>
#include <vector>

namespace strata {

class LayerRule;

/// Groups the palette and colours the stack.
enum class LayerFamily {
    Convolution,
    Dense,
    Recurrent,
    Normalisation,
    Activation,
    Pooling,
    Dropout,
    Reshape,
    Container
};

/// What a layer's backward pass needs of its forward pass, which decides the memory for training.
enum class Keeps { Nothing, Input, Output };

struct LayerType {
    Schema schema;
    LayerFamily family = LayerFamily::Activation;
    Keeps keeps = Keeps::Nothing;
    /// Gives the output shape, tensors and cost. Null for containers, which analyse() unfolds itself.
    void (*rule)(LayerRule&) = nullptr;
};

/// Every type of layer, in the order of the palette and the manual.
const std::vector<LayerType>& layerCatalogue();

/// Null for an unknown type.
const LayerType* findLayerType(std::string_view type);
const LayerType& typeOf(const Settings& layerSettings);

/// An unnamed layer with its initial settings. A block starts with one empty list, and branches with two.
Layer makeLayer(std::string_view type);

/// The main settings in a few words: "64 of 5×5, stride 2". Empty for a layer that has none.
/// `spatialAxes`, those of its input, turn a kernel of 5 into "5×5".
std::string describeSettings(const Settings& settings, int spatialAxes = 2);

} // namespace strata
