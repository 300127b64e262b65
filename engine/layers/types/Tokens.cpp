#include "layers/Axes.h"

namespace strata::layers {
namespace {

constexpr std::string_view tokensClass = R"(class Tokens(nn.Module):
    """From any positions to the sequence [batch, channels, steps]."""

    def __init__(self, steps: int, channels: int, class_token: bool = False, positions: bool = True) -> None:
        super().__init__()
        self.class_token = nn.Parameter(0.02 * torch.randn(channels)) if class_token else None
        self.positions = nn.Parameter(0.02 * torch.randn(steps, channels)) if positions else None

    def forward(self, x: Tensor) -> Tensor:
        x = x.reshape(*x.shape[:2], -1)
        if self.class_token is not None:
            x = torch.cat([self.class_token[:, None].expand(len(x), -1, 1), x], 2)
        return x if self.positions is None else x + self.positions.T
)";

Schema tokensSchema()
{
    using setting::flag;
    return {"tokens", "Tokens", "Lines all positions up as a sequence, steps×channels, for attention to read.",
            withTensors({flag("class_token", "Class token", false, "Put a learned step first, for take to read later."),
                         flag("positions", "Positions", true, "Add a learned vector to each step.")})};
}

class TokensLayer : public LayerType {
public:
    TokensLayer() : LayerType(LayerFamily::Attention, tokensSchema()) {}

    void plan(LayerRule& layer) const override
    {
        constexpr Initializer small{Initializer::Kind::Normal, 0.02};
        const bool hasClassToken = layer.settings.flag("class_token");
        const int steps = positionsIn(layer.input) + (hasClassToken ? 1 : 0);
        layer.output = {steps, layer.channels()};
        if (hasClassToken)
            addPerChannel(layer, "class token", {.name = "class_token", .initializer = small});
        if (layer.settings.flag("positions")) {
            layer.tensors.push_back({.name = "positions", .shape = layer.output, .initializer = small});
            layer.formula += fmt::format("{}{}·{} positions", hasClassToken ? " + " : "", formatCount(steps),
                                         formatCount(layer.channels()));
        }
    }

    Variable forward(const LayerCall& call) const override
    {
        Tape& tape = call.tape;
        Variable y = call.input();
        if (const Variable token = call.tensor("class_token")) {
            const Shape flat = call.batchOf({static_cast<int>(elementCount(call.layer.input))});
            y = ops::concatenate(tape,
                                 {ops::repeat(tape, token, call.batchOf(token.shape)), ops::reshape(tape, y, flat)});
        }
        y = ops::reshape(tape, y, call.batchOf(call.layer.output));
        const Variable positions = call.tensor("positions");
        return positions ? ops::addWeight(tape, y, positions) : y;
    }

    OnnxValue toOnnx(OnnxWriter& onnx) const override
    {
        const Shape& input = onnx.layer().input;
        std::string y = onnx.reshape(onnx.input(Channels::Last), {positionsIn(input), input.back()});
        if (onnx.settings().flag("class_token"))
            y = onnx.add("Concat", {onnx.forEachSample("class_token", {1, input.back()}), y},
                         {{"axis", std::int64_t{1}}});
        return {onnx.settings().flag("positions") ? onnx.add("Add", {y, onnx.tensor("positions")}) : y, Channels::Last};
    }

    std::string toPyTorch(PyTorchWriter& torch) const override
    {
        return python::call(torch.define(tokensClass), {std::to_string(torch.layer.output.front()), torch.channels(),
                                                        torch.option("class_token"), torch.option("positions")});
    }

    std::vector<std::string> describe(const Settings& settings, int /*spatialAxes*/) const override
    {
        return {ifChanged(settings, "class_token", "class token"), ifChanged(settings, "positions", "no positions")};
    }
};

} // namespace

void addTokens(LayerTypes& types)
{
    types.push_back(std::make_unique<TokensLayer>());
}

} // namespace strata::layers
