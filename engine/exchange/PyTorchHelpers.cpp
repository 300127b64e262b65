#include "exchange/PyTorchHelpers.h"

#include <array>
#include <string_view>

namespace strata {
namespace {

/// Each starts with "class" or "def", a space, and its name.
constexpr std::array<std::string_view, 13> helpers{
    R"(class Stack(nn.Sequential):
    """Layers in a row, under the names that they have in Strata."""

    def __init__(self, layers: dict[str, nn.Module]) -> None:
        super().__init__()
        self._modules.update(layers)  # add_module() refuses names such as "float" or "train".
)",
    R"(class Add(nn.ModuleList):
    def forward(self, x: Tensor) -> Tensor:
        return sum(branch(x) for branch in self)
)",
    R"(class Concat(nn.ModuleList):
    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self], 1)
)",
    R"(class Multiply(nn.ModuleList):
    """A branch with one value for each channel gates every position."""

    def forward(self, x: Tensor) -> Tensor:
        ends = [branch(x) for branch in self]
        axes = max(end.dim() for end in ends)
        product = 1
        for end in ends:
            product = product * end.reshape(end.shape + (1,) * (axes - end.dim()))
        return product
)",
    R"(class ChannelLinear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.movedim(1, -1)).movedim(-1, 1)
)",
    R"(class ChannelLayerNorm(nn.LayerNorm):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.movedim(1, -1)).movedim(-1, 1)
)",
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
)",
    R"(class PaddedAverage(nn.Module):
    """An average pool with any padding, which it does not count."""

    def __init__(self, pad: nn.Module, pool: nn.Module) -> None:
        super().__init__()
        self.pad, self.pool = pad, pool

    def forward(self, x: Tensor) -> Tensor:
        return self.pool(self.pad(x)) / self.pool(self.pad(torch.ones_like(x[:1, :1])))
)",
    R"(class GlobalAverage(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.flatten(2).mean(2)
)",
    R"(class FlattenChannelsLast(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.movedim(1, -1).flatten(1)
)",
    R"(class Columns(nn.Module):
    """From an image to a sequence with one step for each column: [batch, height * channels, width]."""

    def forward(self, x: Tensor) -> Tensor:
        return x.transpose(1, 2).flatten(1, 2)
)",
    R"(def without(parameter: str, layer: nn.Module) -> nn.Module:
    setattr(layer, parameter, None)
    return layer
)",
    R"(def share(model: nn.Module, path: str, owner: str) -> None:
    """Gives the layer at `path` the tensors of the one at `owner`."""
    layers = dict(model.named_modules())
    for name, tensor in [*layers[owner].named_parameters(), *layers[owner].named_buffers()]:
        setattr(layers[path], name, tensor)
)"};

} // namespace

std::string pyTorchHelpersFor(const std::string& code)
{
    std::string needed;
    for (const std::string_view helper : helpers) {
        const std::size_t name = helper.find(' ') + 1;
        if (code.find(helper.substr(name, helper.find('(') + 1 - name)) != std::string::npos)
            needed.append(helper).append("\n\n");
    }
    return needed;
}

} // namespace strata
