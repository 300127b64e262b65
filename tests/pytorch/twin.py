"""The PyTorch twin of an experiment file: the manual in executable form, except that it ignores `init`.

Shapes in this file are channels last, as in Strata. Tensors flow as [N, C, *spatial], as PyTorch likes them.
"""

import math
from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from runs import IGNORED

Spec = dict[str, Any]
Shape = list[int]

ACTIVATIONS = {
    "relu": nn.ReLU, "relu6": nn.ReLU6, "sigmoid": nn.Sigmoid, "hard_sigmoid": nn.Hardsigmoid, "tanh": nn.Tanh,
    "gelu": nn.GELU, "silu": nn.SiLU, "hard_swish": nn.Hardswish,
}  # fmt: skip


def per_axis(value: int | list[int], axes: int) -> list[int]:
    return list(value) if isinstance(value, list) else [value] * axes


def window(spatial: Shape, extent: Shape, stride: Shape, padding: Any) -> tuple[list[tuple[int, int]], Shape]:
    """The (before, after) padding of each axis, and the output size."""
    if padding == "same":
        totals = [max((math.ceil(n / s) - 1) * s + k - n, 0) for n, k, s in zip(spatial, extent, stride, strict=False)]
        pads = [(total // 2, total - total // 2) for total in totals]
    else:
        pads = [tuple(per_axis(p, 2)) for p in per_axis(0 if padding == "valid" else padding, len(spatial))]
    return pads, [(n + sum(p) - k) // s + 1 for n, p, k, s in zip(spatial, pads, extent, stride, strict=False)]


def pad(x: Tensor, pads: list[tuple[int, int]], value: float = 0.0) -> Tensor:
    sizes = [size for pair in reversed(pads) for size in pair]
    return F.pad(x, sizes, value=value) if any(sizes) else x


class Layer(nn.Module):
    """Built from a spec and an input shape; `shape` is its output."""

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__()
        self.spec, self.shape, self.channels, self.axes = spec, list(shape), shape[-1], len(shape) - 1
        self.rate_scale = 1.0

    def add(self, name: str, tensor: Tensor, wanted: bool = True) -> None:
        self.register_parameter(name, nn.Parameter(tensor) if wanted else None)

    def add_weights(self, *shape: int) -> None:
        self.add("weight", torch.randn(shape) * math.sqrt(2 / math.prod(shape[1:])))
        self.add("bias", torch.zeros(shape[0]), self.spec.get("bias", True))

    def add_affine(self) -> None:
        self.add("weight", torch.ones(self.channels), self.spec.get("scale", True))
        self.add("bias", torch.zeros(self.channels), self.spec.get("center", True))


class Conv(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        kernel = per_axis(spec["kernel"], self.axes)
        self.stride, self.dilation = (per_axis(spec.get(key, 1), self.axes) for key in ("stride", "dilation"))
        extent = [(k - 1) * d + 1 for k, d in zip(kernel, self.dilation, strict=False)]
        pads, spatial = window(shape[:-1], extent, self.stride, spec.get("padding", "same"))
        self.both_sides = [min(pair) for pair in pads]
        self.odd_cells = [
            (before - both, after - both) for (before, after), both in zip(pads, self.both_sides, strict=False)
        ]
        self.shape = [*spatial, spec["filters"]]
        self.add_weights(spec["filters"], self.channels // spec.get("groups", 1), *kernel)

    def forward(self, x: Tensor) -> Tensor:
        conv = (F.conv1d, F.conv2d, F.conv3d)[self.axes - 1]
        x = pad(x, self.odd_cells)
        return conv(x, self.weight, self.bias, self.stride, self.both_sides, self.dilation, self.spec.get("groups", 1))


class ConvTranspose(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        kernel, self.stride = per_axis(spec["kernel"], self.axes), per_axis(spec.get("stride", 1), self.axes)
        full = [(n - 1) * s + k for n, s, k in zip(shape, self.stride, kernel, strict=False)]
        cuts, _ = window(
            [n * s for n, s in zip(shape, self.stride, strict=False)], kernel, self.stride, spec.get("padding", "same")
        )
        self.cuts = [(-before, -after) for before, after in cuts]
        self.shape = [*(n + sum(cut) for n, cut in zip(full, self.cuts, strict=False)), spec["filters"]]
        self.add("weight", torch.randn(self.channels, spec["filters"], *kernel) * math.sqrt(1 / self.channels))
        self.add("bias", torch.zeros(spec["filters"]), spec.get("bias", True))

    def forward(self, x: Tensor) -> Tensor:
        conv = (F.conv_transpose1d, F.conv_transpose2d, F.conv_transpose3d)[self.axes - 1]
        return pad(conv(x, self.weight, self.bias, self.stride), self.cuts)


class Dense(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.shape[-1] = spec["units"]
        self.add_weights(spec["units"], self.channels)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x.movedim(1, -1), self.weight, self.bias).movedim(-1, 1)


class BatchNorm(Layer):
    population_variance = True  # PyTorch tracks the sample variance. Timing runs skip the correction.

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.add_affine()
        self.register_buffer("running_mean", torch.zeros(self.channels))
        self.register_buffer("running_var", torch.ones(self.channels))

    def forward(self, x: Tensor) -> Tensor:
        decay = self.spec.get("decay", 0.9)
        learning = self.training and not self.spec.get("frozen", False) and x.numel() > self.channels
        corrected = learning and self.population_variance
        variance = self.running_var.clone() if corrected else self.running_var
        epsilon = self.spec.get("epsilon", 1e-5)
        y = F.batch_norm(x, self.running_mean, variance, self.weight, self.bias, learning, 1 - decay, epsilon)
        if corrected:
            self.running_var.lerp_(x.detach().transpose(0, 1).flatten(1).var(1, correction=0), 1 - decay)
        return y


class SampleNorm(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.add_affine()

    def forward(self, x: Tensor) -> Tensor:
        epsilon = self.spec.get("epsilon", 1e-5)
        if self.spec["type"] == "group_norm":
            return F.group_norm(x, self.spec["groups"], self.weight, self.bias, epsilon)
        return F.layer_norm(x.movedim(1, -1), [self.channels], self.weight, self.bias, epsilon).movedim(-1, 1)


class PRelu(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.add("weight", torch.full([self.channels], 0.25))

    def forward(self, x: Tensor) -> Tensor:
        return F.prelu(x, self.weight)


class Scale(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.add("weight", torch.full([self.channels], float(spec.get("initial", 1))))

    def forward(self, x: Tensor) -> Tensor:
        return x * self.weight.reshape(-1, *[1] * self.axes)


class Pool(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.size = per_axis(spec["size"], self.axes)
        self.stride = per_axis(spec.get("stride", spec["size"]), self.axes)
        self.pads, self.shape[:-1] = window(shape[:-1], self.size, self.stride, spec.get("padding", "valid"))

    def forward(self, x: Tensor) -> Tensor:
        if self.spec["type"] == "max_pool":
            largest = (F.max_pool1d, F.max_pool2d, F.max_pool3d)[self.axes - 1]
            return largest(pad(x, self.pads, -math.inf), self.size, self.stride)
        mean = (F.avg_pool1d, F.avg_pool2d, F.avg_pool3d)[self.axes - 1]
        covered = mean(pad(torch.ones_like(x[:1, :1]), self.pads), self.size, self.stride)
        return mean(pad(x, self.pads), self.size, self.stride) / covered


class Lstm(Layer):
    gates, tensor_names = 4, ("weight_ih", "weight_hh", "bias")

    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        units, self.directions = spec["units"], ["", "_reverse"][: 2 if spec.get("bidirectional") else 1]
        self.shape = [*(shape[:1] if spec.get("sequences", True) else []), units * len(self.directions)]
        for suffix in self.directions:
            for name, size in zip(self.tensor_names, ([self.channels], [units], [], []), strict=False):
                self.add(name + suffix, (2 * torch.rand(self.gates * units, *size) - 1) / math.sqrt(units))

    def recur(self, x: Tensor, start: Tensor, both: bool) -> tuple[Tensor, Tensor]:
        tensors = []
        for suffix in self.directions:
            own = [getattr(self, name + suffix) for name in self.tensor_names]
            tensors += [*own, torch.zeros_like(own[-1])]
        return torch.lstm(x, (start, start), tensors, True, 1, 0.0, self.training, both, True)[:2]

    def forward(self, x: Tensor) -> Tensor:
        start = x.new_zeros(len(self.directions), len(x), self.spec["units"])
        steps, final = self.recur(x.movedim(1, -1), start, len(self.directions) == 2)
        return steps.movedim(-1, 1) if self.spec.get("sequences", True) else torch.cat(list(final), 1)


class Gru(Lstm):
    gates, tensor_names = 3, ("weight_ih", "weight_hh", "bias_ih", "bias_hh")

    def recur(self, x: Tensor, start: Tensor, both: bool) -> tuple[Tensor, Tensor]:
        tensors = [getattr(self, name + suffix) for suffix in self.directions for name in self.tensor_names]
        return torch.gru(x, start, tensors, True, 1, 0.0, self.training, both, True)


def attend_in_parts(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, is_causal: bool) -> torch.Tensor:
    scores = query @ key.transpose(-2, -1) / math.sqrt(query.shape[-1])
    later = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1)
    return (scores.masked_fill(later, -math.inf) if is_causal else scores).softmax(-1) @ value


# Debian 12's PyTorch is older than the fused operation.
attend = getattr(F, "scaled_dot_product_attention", attend_in_parts)


class Attention(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        for name, rows in ("in", 3 * self.channels), ("out", self.channels):
            self.add(f"{name}_weight", torch.randn(rows, self.channels) / math.sqrt(self.channels))
            self.add(f"{name}_bias", torch.zeros(rows), spec.get("bias", True))

    def forward(self, x: Tensor) -> Tensor:
        projected = F.linear(x.movedim(1, -1), self.in_weight, self.in_bias)
        query, key, value = projected.unflatten(-1, (3, self.spec["heads"], -1)).permute(2, 0, 3, 1, 4)
        mixed = attend(query, key, value, is_causal=self.spec.get("causal", False))
        return F.linear(mixed.transpose(1, 2).flatten(2), self.out_weight, self.out_bias).movedim(-1, 1)


class Tokens(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.shape = [math.prod(shape[:-1]) + spec.get("class_token", False), self.channels]
        self.add("class_token", 0.02 * torch.randn(self.channels), spec.get("class_token", False))
        self.add("positions", 0.02 * torch.randn(self.shape), spec.get("positions", True))

    def forward(self, x: Tensor) -> Tensor:
        x = x.flatten(2).movedim(1, -1)
        if self.class_token is not None:
            x = torch.cat([self.class_token.expand(len(x), 1, -1).to(x.dtype), x], 1)
        return (x if self.positions is None else x + self.positions).movedim(-1, 1)


class Take(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        self.shape = [self.channels]

    def forward(self, x: Tensor) -> Tensor:
        return x[:, :, self.spec.get("index", 0)]


class Resize(Layer):
    """`upsample` and `grid`. `like` is the shape of the layer that the setting of that name points to."""

    def __init__(self, spec: Spec, shape: Shape, like: Shape | None) -> None:
        super().__init__(spec, shape)
        factors = per_axis(spec.get("factor", 2), self.axes)
        self.shape = [*(like[:-1] if like else (n * f for n, f in zip(shape, factors, strict=False))), self.channels]

    def forward(self, x: Tensor) -> Tensor:
        size = self.shape[:-1]
        if self.spec["type"] == "grid":
            return x[:, :, -math.prod(size) :].unflatten(2, size)
        linear = ("linear", "bilinear", "trilinear")[self.axes - 1]
        return F.interpolate(x, size, mode=linear if self.spec.get("mode") == "linear" else "nearest")


class Reshape(Layer):
    def __init__(self, spec: Spec, shape: Shape) -> None:
        super().__init__(spec, shape)
        if spec["type"] == "columns":
            self.shape = [shape[1], shape[0] * shape[2]]
        else:
            self.shape = [math.prod(shape) if spec["type"] == "flatten" else self.channels]

    def forward(self, x: Tensor) -> Tensor:
        if self.spec["type"] == "columns":
            return x.transpose(1, 2).flatten(1, 2)
        if self.spec["type"] == "global_avg_pool":
            return x.mean(list(range(2, x.dim())))
        return (x if self.spec.get("order") == "channels_first" else x.movedim(1, -1)).flatten(1)


class Links:
    """What `from`, `with` and `like` refer to: each layer's shape by path, and the outputs that a later layer reads."""

    def __init__(self, input_shape: Shape) -> None:
        self.shapes, self.outputs, self.wanted = {"input": input_shape}, dict[str, Tensor](), set[str]()

    def want(self, path: str) -> Shape:
        self.wanted.add(path)
        return self.shapes[path]

    def offer(self, path: str, output: Tensor) -> Tensor:
        if path in self.wanted:
            self.outputs[path] = output
        return output


class Stack(nn.Sequential):
    def __init__(self, specs: list[Spec], shape: Shape, links: Links | None = None, prefix: str = "") -> None:
        super().__init__()
        self.links, self.prefix, self.sources = links or Links(shape), prefix, []
        seen: Counter[str] = Counter()
        for spec in specs:
            kind, name = spec["type"], spec.get("name")
            if name is None:
                name = f"{kind}_{seen[kind]}" if seen[kind] else kind
                seen[kind] += 1
            shape = self.links.want(spec["from"]) if "from" in spec else shape
            layer = build_layer(spec, shape, self.links, f"{prefix}{name}.")
            for inner in layers_of(layer):
                inner.rate_scale *= spec.get("rate_scale", 1)
                if spec.get("frozen"):
                    inner.spec = inner.spec | {"frozen": True}
                    inner.requires_grad_(False)
            self.add_module(name, layer)
            self.sources.append(spec.get("from"))
            self.links.shapes[prefix + name] = shape = getattr(layer, "shape", shape)
        self.shape = shape

    def forward(self, x: Tensor) -> Tensor:
        if not self.prefix:
            self.links.offer("input", x)
        for (name, layer), source in zip(self.named_children(), self.sources, strict=False):
            x = self.links.offer(self.prefix + name, layer(self.links.outputs[source] if source else x))
        if not self.prefix:
            self.links.outputs.clear()
        return x


def merged_shape(mode: str, shapes: list[Shape]) -> Shape:
    shape = list(max(shapes, key=len))
    return [*shape[:-1], sum(each[-1] for each in shapes)] if mode == "concat" else shape


def merged(mode: str, parts: list[Tensor]) -> Tensor:
    if mode == "concat":
        return torch.cat(parts, 1)
    if mode == "add":
        return sum(parts[1:], parts[0])
    axes = max(part.dim() for part in parts)
    return math.prod(part.reshape(*part.shape, *[1] * (axes - part.dim())) for part in parts)


class Branches(nn.ModuleList):
    def __init__(self, spec: Spec, shape: Shape, links: Links, prefix: str) -> None:
        super().__init__(Stack(branch, shape, links, f"{prefix}{i}.") for i, branch in enumerate(spec["branches"]))
        self.merge, self.shape = spec["merge"], merged_shape(spec["merge"], [branch.shape for branch in self])

    def forward(self, x: Tensor) -> Tensor:
        return merged(self.merge, [branch(x) for branch in self])


class Merge(Layer):
    def __init__(self, spec: Spec, shape: Shape, links: Links) -> None:
        super().__init__(spec, shape)
        self.links, self.shape = links, merged_shape(spec["mode"], [shape, *map(links.want, spec["with"])])

    def forward(self, x: Tensor) -> Tensor:
        return merged(self.spec["mode"], [x, *(self.links.outputs[path] for path in self.spec["with"])])


LAYERS = {
    "conv": Conv, "conv_transpose": ConvTranspose, "dense": Dense, "lstm": Lstm, "gru": Gru, "attention": Attention,
    "batch_norm": BatchNorm, "group_norm": SampleNorm, "layer_norm": SampleNorm, "prelu": PRelu, "scale": Scale,
    "max_pool": Pool, "avg_pool": Pool, "flatten": Reshape, "columns": Reshape, "global_avg_pool": Reshape,
    "tokens": Tokens, "take": Take,
}  # fmt: skip


def build_layer(spec: Spec, shape: Shape, links: Links, prefix: str) -> nn.Module:
    match spec["type"]:
        case "block" if "repeat" in spec:
            copies = [{"type": "block", "name": str(i), "layers": spec["layers"]} for i in range(spec["repeat"])]
            return Stack(copies, shape, links, prefix)
        case "block":
            return Stack(spec["layers"], shape, links, prefix)
        case "branches":
            return Branches(spec, shape, links, prefix)
        case "merge":
            return Merge(spec, shape, links)
        case "upsample" | "grid":
            return Resize(spec, shape, links.shapes[spec["like"]] if "like" in spec else None)
        case "dropout":
            return nn.Dropout(spec["rate"])
        case "leaky_relu":
            return nn.LeakyReLU(spec.get("slope", 0.01))
        case kind if kind in ACTIVATIONS:
            return ACTIVATIONS[kind]()
        case kind:
            return LAYERS[kind](spec, shape)


def build(model: Spec, dtype: torch.dtype = torch.float32) -> Stack:
    network = Stack(model["layers"], model["input"]).to(dtype)
    for layer in layers_of(network):
        if "shares" in layer.spec:
            owner = network.get_submodule(layer.spec["shares"])
            for name, tensor in owner.state_dict(keep_vars=True).items():
                setattr(layer, name, tensor)
    return network


def layers_of(network: nn.Module) -> list[Layer]:
    return [module for module in network.modules() if isinstance(module, Layer)]


def tensors_of(network: nn.Module) -> dict[str, Tensor]:
    """Every tensor under its name in Strata, shared ones once."""
    return {name: t.detach() for name, t in [*network.named_parameters(), *network.named_buffers()]}


def mask_loss(scores: Tensor, masks: Tensor, dice: bool) -> Tensor:
    counted = (masks != IGNORED).flatten(1)
    each = F.cross_entropy(scores, masks, ignore_index=IGNORED, reduction="none").flatten(1)
    losses = each.sum(1) / counted.sum(1).clamp(min=1)
    if dice:
        chances = scores.flatten(2).softmax(1) * counted[:, None]
        truth = masks.flatten(1)[:, None] == torch.arange(scores.shape[1], device=masks.device)[:, None]
        losses = losses + 1 - ((2 * (chances * truth).sum(2) + 1) / (chances.sum(2) + truth.sum(2) + 1)).mean(1)
    return losses.mean()


def loss_of(kind: str, scores: Tensor, labels: Any, steps: list[int] | None = None) -> Tensor:
    if kind == "ctc":
        log_probabilities = scores.permute(2, 0, 1).log_softmax(-1)
        steps = steps or [len(log_probabilities)] * len(labels)
        flat = torch.tensor([symbol for label in labels for symbol in label])
        return F.ctc_loss(log_probabilities, flat, steps, [len(label) for label in labels], reduction="none").mean()
    if kind in ("cross_entropy", "dice_cross_entropy"):
        return (
            F.cross_entropy(scores, labels) if labels.dim() == 1 else mask_loss(scores, labels, kind != "cross_entropy")
        )
    return (F.mse_loss if kind == "mse" else F.binary_cross_entropy_with_logits)(scores, labels.to(scores.dtype))


def rate_at(schedule: Any, done: int, steps_per_epoch: int, total_steps: int) -> float:
    if not isinstance(schedule, dict):
        return schedule
    t = done / steps_per_epoch if schedule.get("unit") == "epoch" else done
    match schedule["type"]:
        case "constant":
            rate = schedule["value"]
        case "piecewise":
            rate = schedule["values"][sum(t > boundary for boundary in schedule["boundaries"])]
        case "exponential":
            power = t / schedule["every"]
            power = math.floor(power + 1e-9) if schedule.get("staircase") else power
            rate = schedule["initial"] * schedule["rate"] ** power
        case "cosine":
            final = schedule.get("final", 0)
            rate = final + (schedule["initial"] - final) * (1 + math.cos(math.pi * done / total_steps)) / 2
        case other:
            raise ValueError(f"the twin has no schedule '{other}'")
    return rate * min(1, (done + 1) / schedule.get("warmup", 1))


def build_optimizer(spec: Spec, parameters: list[Spec], **options: Any) -> torch.optim.Optimizer:
    options |= {"lr": 1.0, "weight_decay": spec.get("weight_decay", 0)}
    if spec["type"] == "sgd":
        nesterov = spec.get("nesterov", False)
        return torch.optim.SGD(parameters, momentum=spec.get("momentum", 0), nesterov=nesterov, **options)
    options["eps"] = spec.get("epsilon", 1e-8)
    if spec["type"] == "rmsprop":
        return torch.optim.RMSprop(parameters, alpha=spec.get("decay", 0.99), **options)
    adam = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW}[spec["type"]]
    return adam(parameters, betas=(spec.get("beta1", 0.9), spec.get("beta2", 0.999)), **options)


class Trainer:
    def __init__(self, network: nn.Module, training: Spec, **optimizer_options: Any) -> None:
        self.network, self.training = network, training
        self.parameters = [p for p in network.parameters() if p.requires_grad]
        spec = training.get("optimizer", {"type": "adam"})
        owners = [layer for layer in layers_of(network) if "shares" not in layer.spec]
        groups: dict[float, list[nn.Parameter]] = {}
        for layer in owners:
            groups.setdefault(layer.rate_scale, []).extend(p for p in layer.parameters() if p.requires_grad)
        scaled = [{"params": own, "rate_scale": scale} for scale, own in groups.items() if own]
        self.optimizer = build_optimizer(spec, scaled, **optimizer_options)
        self.penalised = [layer for layer in owners if layer.spec.get("l2") and layer.weight.requires_grad]

    def step(self, x: Tensor, labels: Any, rate: float, steps: list[int] | None = None) -> float:
        """One update. Returns the loss before it, without the penalty."""
        self.optimizer.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training.get("precision") == "mixed"):
            loss = loss_of(self.training.get("loss", "cross_entropy"), self.network(x), labels, steps)
        loss.backward()
        for layer in self.penalised:
            layer.weight.grad.add_(layer.weight.detach(), alpha=layer.spec["l2"])
        if "clip_norm" in self.training:
            nn.utils.clip_grad_norm_(self.parameters, self.training["clip_norm"])
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["rate_scale"]
        self.optimizer.step()
        return loss.item()
