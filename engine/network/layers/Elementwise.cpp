#include "core/Random.h"
#include "network/Layers.h"

namespace strata::layers {
namespace {

Activation activationOf(const Settings& settings)
{
    using enum Activation::Kind;
    static const std::map<std::string, Activation::Kind> kinds = {
        {"relu", Relu}, {"relu6", Relu6},          {"sigmoid", Sigmoid}, {"hard_sigmoid", HardSigmoid},
        {"tanh", Tanh}, {"leaky_relu", LeakyRelu}, {"gelu", Gelu},       {"hard_swish", HardSwish},
        {"silu", Silu}};
    const Activation::Kind kind = kinds.at(settings.type());
    return {.kind = kind, .slope = kind == LeakyRelu ? static_cast<float>(settings.number("slope")) : 0};
}

} // namespace

Variable activation(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    const Activation function = activationOf(layer.settings);
    const Slot y = tape.inPlaceOf(x.value);
    tape.add(&Backend::activate, function, x.value, y);

    return tape.output(layer, {x}, y, [=, &tape](Slot dy) {
        const Slot dx = tape.inPlaceOf(dy);
        tape.add(&Backend::activationGradient, function, function.differentiatesOutput() ? y : x.value, dy, dx);
        tape.passBack(x, dx);
    });
}

Variable prelu(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    const Slot slopes = tape.tensor(layer, "weight");
    const Slot y = tape.inPlaceOf(x.value);
    tape.add(&Backend::prelu, slopes, x.value, y);

    return tape.output(layer, {x}, y, [=, &tape, &layer](Slot dy) {
        const Slot dx = tape.inPlaceOf(dy);
        tape.add(&Backend::preluGradient, slopes, x.value, dy, dx, tape.gradient(layer, "weight"));
        tape.passBack(x, dx);
    });
}

Variable softmax(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    const int width = layer.input.back();
    const Slot y = tape.inPlaceOf(x.value);
    tape.add(&Backend::softmax, width, x.value, y);

    return tape.output(layer, {x}, y, [=, &tape](Slot dy) {
        const Slot dx = tape.inPlaceOf(dy);
        tape.add(&Backend::softmaxGradient, width, y, dy, dx);
        tape.passBack(x, dx);
    });
}

Variable dropout(Tape& tape, const PlannedLayer& layer, const Variable& x)
{
    const double rate = layer.settings.number("rate");
    if (!tape.recipe().dropoutSeed || rate == 0)
        return x;
    // The mask is drawn again for the backward pass rather than kept.
    const NoiseKey key{.stream = stableHash(layer.path), .first = tape.share().first * elementCount(layer.input)};
    const auto masked = [&tape, rate, key](Slot from) {
        const Slot to = tape.inPlaceOf(from);
        tape.add(&Backend::dropOut, rate, key, from, to);
        return to;
    };
    return tape.output(layer, {x}, masked(x.value), [=, &tape](Slot dy) { tape.passBack(x, masked(dy)); });
}

} // namespace strata::layers
