#include "layers/Recurrence.h"

namespace strata::layers {
namespace {

constexpr std::string_view lstmClass =
    R"(class Lstm(nn.LSTM):
    """From [batch, features, steps] to every step in that layout, or else to each direction's final state."""

    def __init__(self, features: int, units: int, bidirectional: bool = False, sequences: bool = True) -> None:
        super().__init__(features, units, batch_first=True, bidirectional=bidirectional)
        self.sequences = sequences

    def forward(self, x: Tensor) -> Tensor:
        steps, (final, _) = super().forward(x.transpose(1, 2))
        return steps.transpose(1, 2) if self.sequences else torch.cat(list(final), 1)

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *others: object) -> None:
        # Strata has one bias where PyTorch has two, and does not number its layers.
        for way in ("", "_reverse"):
            if f"{prefix}bias{way}" in state:
                for name in ("weight_ih", "weight_hh"):
                    state[f"{prefix}{name}_l0{way}"] = state.pop(f"{prefix}{name}{way}")
                bias = state[f"{prefix}bias_ih_l0{way}"] = state.pop(f"{prefix}bias{way}")
                state[f"{prefix}bias_hh_l0{way}"] = torch.zeros_like(bias)
        super()._load_from_state_dict(state, prefix, *others)
)";

class LstmLayer : public RecurrentLayer {
public:
    LstmLayer() : RecurrentLayer("lstm", "LSTM", "Reads a sequence step by step, with a memory.") {}

    void plan(LayerRule& layer) const override
    {
        planGates(layer, 4, {{.name = "bias", .kerasRole = "bias", .doubledInPyTorch = true}});
    }

    Variable forward(const LayerCall& call) const override
    {
        std::vector<ops::RecurrentWeights> directions;
        for (const std::string& suffix : directionsOf(call.settings())) {
            const auto tensor = [&](const std::string& role) { return call.tensor(role + suffix); };
            directions.push_back({tensor("weight_ih"), tensor("weight_hh"), tensor("bias")});
        }
        return ops::recur(call.tape, call.input(), Recurrence::Cell::Lstm, directions,
                          call.settings().flag("sequences"));
    }

    /// ONNX has the gates as i, o, f, g.
    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        return writeOperator(onnx, "LSTM", {0, 3, 1, 2}, {"bias", ""});
    }

    std::string toPyTorch(PyTorchWriter& torch) const override { return callClass(torch, lstmClass); }
};

} // namespace

void addLstm(LayerTypes& types)
{
    types.push_back(std::make_unique<LstmLayer>());
}

} // namespace strata::layers
