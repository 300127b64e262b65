#include "layers/Recurrence.h"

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
        std::vector<ops::RecurrentWeights> directions;
        for (const std::string& suffix : directionsOf(call.settings())) {
            const auto tensor = [&](const std::string& role) { return call.tensor(role + suffix); };
            directions.push_back({tensor("weight_ih"), tensor("weight_hh"), tensor("bias_ih"), tensor("bias_hh")});
        }
        return ops::recur(call.tape, call.input(), Recurrence::Cell::Gru, directions,
                          call.settings().flag("sequences"));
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
