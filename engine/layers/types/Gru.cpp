#include "layers/Recurrence.h"

#include <algorithm>

namespace strata::layers {
namespace {

constexpr std::string_view gruClass = R"(class Gru(nn.GRU):
    """From [batch, features, steps] to every step in that layout, or else to each direction's final state."""

    def __init__(self, features: int, units: int, bidirectional: bool = False, sequences: bool = True) -> None:
        super().__init__(features, units, batch_first=True, bidirectional=bidirectional)
        self.sequences = sequences

    def forward(self, x: Tensor) -> Tensor:
        steps, final = super().forward(x.transpose(1, 2))
        return steps.transpose(1, 2) if self.sequences else torch.cat(list(final), 1)

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *others: object) -> None:
        # Strata does not number its layers.
        for name, _ in self.named_parameters():
            if (stored := prefix + name.replace("_l0", "")) in state:
                state[prefix + name] = state.pop(stored)
        super()._load_from_state_dict(state, prefix, *others)
)";

/// Takes one step, as PyTorch does. Both products hold the reset gate, the update gate and the candidate, in that
/// order.
Variable gruStep(Tape& tape, const Variable& fromInput, const Variable& fromState, const Variable& state)
{
    using enum Activation::Kind;
    const int units = state.channels();
    const auto part = [&](const Variable& x, int index) { return ops::sliceChannels(tape, x, index * units, units); };
    const Variable gates = ops::activate(tape, ops::add(tape, fromInput, fromState), {Sigmoid});
    const Variable reset = part(gates, 0);
    const Variable update = part(gates, 1);
    const Variable recalled = ops::multiply(tape, reset, part(fromState, 2));
    const Variable candidate = ops::activate(tape, ops::add(tape, part(fromInput, 2), recalled), {Tanh});
    return ops::add(tape, candidate, ops::multiply(tape, update, ops::subtract(tape, state, candidate)));
}

/// Reads [steps, samples, features] in the direction whose tensors have that suffix.
Variable gruDirection(const LayerCall& call, const Variable& x, const std::string& suffix)
{
    Tape& tape = call.tape;
    const Variable fromInputs =
        ops::linear(tape, x, call.tensor("weight_ih" + suffix), call.tensor("bias_ih" + suffix));
    const Variable weight = call.tensor("weight_hh" + suffix);
    const Variable bias = call.tensor("bias_hh" + suffix);
    const bool reversed = !suffix.empty();
    const int steps = x.shape.front();

    Variable state = ops::zeros(tape, call.batchOf({weight.channels()}));
    std::vector<Variable> states;
    for (int turn = 0; turn < steps; ++turn) {
        const Variable fromInput = ops::select(tape, fromInputs, reversed ? steps - 1 - turn : turn);
        state = gruStep(tape, fromInput, ops::linear(tape, state, weight, bias), state);
        states.push_back(state);
    }
    if (reversed)
        std::ranges::reverse(states);
    return call.settings().flag("sequences") ? ops::stack(tape, states) : state;
}

class GruLayer : public RecurrentLayer {
public:
    GruLayer() : RecurrentLayer("gru", "GRU", "Reads a sequence step by step, with a simpler memory than an LSTM's.") {}

    void plan(LayerRule& layer) const override
    {
        planGates(layer, 3,
                  {{.name = "bias_ih", .kerasRole = "bias"}, {.name = "bias_hh", .kerasRole = "recurrent bias"}});
    }

    Variable forward(const LayerCall& call) const override
    {
        const Variable x = ops::swapAxes(call.tape, call.input(), 0);
        std::vector<Variable> directions;
        for (const std::string& suffix : directionsOf(call.settings()))
            directions.push_back(gruDirection(call, x, suffix));
        const Variable y = ops::concatenate(call.tape, directions);
        return call.settings().flag("sequences") ? ops::swapAxes(call.tape, y, 0) : y;
    }

    /// ONNX has the update gate before the reset gate.
    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        return writeOperator(onnx, "GRU", {1, 0, 2}, {"bias_ih", "bias_hh"},
                             {{"linear_before_reset", std::int64_t{1}}});
    }

    std::string toPyTorch(PyTorchWriter& torch) const override { return callClass(torch, gruClass); }
};

} // namespace

void addGru(LayerTypes& types)
{
    types.push_back(std::make_unique<GruLayer>());
}

} // namespace strata::layers
