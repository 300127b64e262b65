#pragma once

#include "settings/Settings.h"

#include <memory>
#include <string>
#include <vector>

namespace strata {

class LayerRule;
class OnnxWriter;
class PyTorchWriter;
struct LayerCall;
struct OnnxValue;
struct Variable;

/// The family groups the palette and colours the stack.
enum class LayerFamily {
    Convolution,
    Dense,
    Recurrent,
    Attention,
    Normalisation,
    Activation,
    Pooling,
    Dropout,
    Reshape,
    Merge,
    Container
};

/// Whether the layers of a family mix all their input's channels into as many as their settings say.
constexpr bool choosesItsChannels(LayerFamily family)
{
    return family == LayerFamily::Convolution || family == LayerFamily::Dense || family == LayerFamily::Recurrent;
}

/// What the rest of the program may ask of a type, so that it keeps no lists of names.
struct LayerTraits {
    enum class Probabilities { No, EachValue, LastAxis };

    /// A loss that takes logits must not apply its own function on top of a layer that gives probabilities.
    Probabilities probabilities = Probabilities::No;
    /// Its outputs lie between two limits, whatever its input.
    bool bounded = false;
    /// In evaluation, each output is one of the input's values.
    bool selectsValues = false;
    /// It may put another axis in the place of the channels.
    bool reordersAxes = false;
    /// It multiplies and shifts its input by fixed numbers.
    bool rescales = false;
    /// A unit whose input stays negative gives 0 and gets no gradient.
    bool canDie = false;
    /// It ends in a product or a convolution, to which it gives LayerCall::epilogue.
    bool takesEpilogue = false;
};

/// All that there is to know of one type of layer. Each has a file under types/, which Catalogue.cpp registers.
class LayerType {
public:
    /// Every type gets the setting "from".
    LayerType(LayerFamily itsFamily, Schema itsSchema, LayerTraits itsTraits = {});
    virtual ~LayerType() = default;

    /// Gives the output's shape, the tensors and the cost. By default the shape stays, and there are no tensors.
    virtual void plan(LayerRule& /*layer*/) const {}
    /// Records the forward pass, from which the backward pass follows.
    virtual Variable forward(const LayerCall& call) const = 0;
    virtual OnnxValue toOnnx(OnnxWriter& onnx) const = 0;
    /// Returns a Python expression that makes a module with the same tensors, for an input with its channels first.
    virtual std::string toPyTorch(PyTorchWriter& torch) const = 0;
    /// Returns a few words for each setting that is worth showing beside the name. Empty ones are left out.
    virtual std::vector<std::string> describe(const Settings& /*settings*/, int /*spatialAxes*/) const { return {}; }

    const LayerFamily family;
    const Schema schema;
    const LayerTraits traits;
};

using LayerTypes = std::vector<std::unique_ptr<const LayerType>>;

} // namespace strata
