"""Trains the same networks from the same weights in Strata and in PyTorch (float64), and compares every tensor.

    python tests/pytorch/parity.py [--kind stacks|graphs|masks] [--count 40] [--seed 0] [--device cpu] [--keep DIR]
                                   [EXPERIMENT...]

Without files it draws random networks: plain stacks; graphs, with links, attention, GRUs and upsampling; or networks
that label every pixel. Dropout is left out, since the two draw differently. A ReLU or a maximum that sits on its kink
spoils about one draw in 150, so a network fails only if a second draw of weights and data fails too.
"""

import argparse
import json
import math
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

import twin
from runs import Spec, line_width, made_up_data, metric, write_experiment

SAMPLES, BATCH, STEPS = 20, 8, 4  # The third batch is a smaller one; the fourth starts a new epoch.
LOSS_TOLERANCE, UPDATE_TOLERANCE = 1e-3, 1e-2
ROUNDING = 8  # Also allowed: this many times the gap between PyTorch's own float32 and float64 results.
Tensors = dict[str, torch.Tensor]

OPTIMIZERS = [
    {"type": "sgd"},
    {"type": "sgd", "momentum": 0.9, "weight_decay": 0.05},
    {"type": "sgd", "momentum": 0.8, "nesterov": True},
    # A large epsilon keeps rounding noise from deciding a near-zero gradient's step.
    {"type": "adam", "epsilon": 1e-3},
    {"type": "adamw", "epsilon": 1e-3, "beta1": 0.8, "weight_decay": 0.1},
    {"type": "rmsprop", "epsilon": 1e-2, "decay": 0.9},
]
SCHEDULES = [
    0.003,
    {"type": "constant", "value": 0.004, "warmup": 3},
    {"type": "piecewise", "boundaries": [0, 2], "values": [0.001, 0.004, 0.002]},
    {"type": "exponential", "initial": 0.004, "rate": 0.5, "every": 0.5, "unit": "epoch", "staircase": True},
    {"type": "cosine", "initial": 0.004, "final": 0.001, "warmup": 2},
]


def random_unit(rng: random.Random, shape: list[int]) -> list[Spec]:
    """A few layers that suit `shape`."""
    channels, roomy = shape[-1], min(shape[:-1]) >= 5
    activation = {"type": rng.choice([*twin.ACTIVATIONS, "relu", "relu", "leaky_relu", "prelu"])}
    norm = {"type": "batch_norm", "decay": rng.choice([0.1, 0.9]), "scale": rng.random() < 0.8}
    norm = rng.choice([norm, norm, norm | {"frozen": True}, {"type": "group_norm", "groups": 1}])
    same = {"type": "conv", "filters": channels, "kernel": 3}
    conv = {"type": "conv", "filters": rng.choice([3, 8, 16, 17, 24]), "kernel": rng.randint(1, 5 if roomy else 2)}
    conv |= {"bias": rng.random() < 0.6, "l2": rng.choice([0, 0.1]), "stride": rng.choice([1, 2]) if roomy else 1}
    conv |= {"padding": rng.choice(["same", "same", "valid", 1, [[2, 0]] * (len(shape) - 1)]) if roomy else "same"}
    pool = {"type": rng.choice(["max_pool", "avg_pool"]), "size": rng.choice([2, 3]), "stride": rng.choice([1, 2])}
    pool |= {"padding": rng.choice(["same", "valid", 1])}
    gate = [{"type": "global_avg_pool"}, {"type": "dense", "units": channels}, {"type": "sigmoid"}]
    residual = {"type": "branches", "merge": "add", "branches": [[norm, activation, same], []]}
    units = [
        [conv, norm, activation],
        [conv, norm, activation, *([pool] if min(shape[:-1]) >= 10 else [])],
        [same | {"dilation": 2, "groups": channels}, activation],
        [{"type": "block", "repeat": 2, "layers": [residual]} | ({"frozen": True} if rng.random() < 0.2 else {})],
        [{"type": "branches", "merge": "concat", "branches": [[same, activation], [], [same | {"kernel": 1}]]}],
        [{"type": "branches", "merge": "multiply", "branches": [[], gate]}],
        [same | {"frozen": True}, *([{"type": "layer_norm"}] if channels > 2 else [])],
    ]
    return rng.choice(units + [[pool]] * (2 * roomy))


def random_experiment(seed: int) -> Spec:
    rng = random.Random(seed)
    loss = rng.choice(["cross_entropy"] * 4 + ["ctc", "mse", "binary_cross_entropy"])
    axes = rng.choice([1, 2, 2, 3])
    shape = [rng.randint(7, 9 if axes == 3 else 18) for _ in range(axes)] + [rng.choice([1, 3])]
    shape = [8, rng.randint(96, 128), 1] if loss == "ctc" else shape
    layers: list[Spec] = []
    for _ in range(rng.randint(2, 4)):
        layers += random_unit(rng, twin.Stack(layers, shape).shape)
    if rng.random() < 0.25:
        tied = {"type": "conv", "filters": twin.Stack(layers, shape).shape[-1], "kernel": 3, "l2": 0.1}
        layers += [tied | {"name": "tied"}, {"type": "tanh"}, tied | {"name": "again", "shares": "tied"}]
    lstm = {"type": "lstm", "units": rng.choice([5, 16]), "bidirectional": rng.random() < 0.6}
    if loss == "ctc":
        layers += [{"type": "columns"}, lstm]
    else:
        heads = [{"type": "flatten"}, {"type": "flatten", "order": "channels_first"}, {"type": "global_avg_pool"}]
        layers += [rng.choice(heads + [lstm | {"sequences": False}] * (3 * (axes == 1))), {"type": "tanh"}]
    layers.append({"type": "dense", "name": "scores", "units": rng.randint(3, 6)})
    training = {"loss": loss, "optimizer": rng.choice(OPTIMIZERS), "learning_rate": rng.choice(SCHEDULES)}
    training |= {"steps": STEPS} | ({"clip_norm": 0.5} if rng.random() < 0.2 else {})
    return {"format": 1, "model": {"input": shape, "layers": layers}, "training": training}


def transformer(rng: random.Random, width: int) -> Spec:
    attention = {"type": "attention", "heads": rng.choice([1, 2, 4]), "causal": rng.random() < 0.3}
    mlp = [{"type": "dense", "units": 2 * width}, {"type": "gelu"}, {"type": "dense", "units": width}]
    scale = [{"type": "scale", "initial": 0.5}] * (rng.random() < 0.5)
    halves = [attention | {"bias": rng.random() < 0.8}], mlp
    layers = [
        {"type": "branches", "merge": "add", "branches": [[{"type": "layer_norm"}, *half, *scale], []]}
        for half in halves
    ]
    return {"type": "block", "repeat": rng.randint(1, 2), "layers": layers, "rate_scale": rng.choice([1, 0.3])}


def random_decoder(rng: random.Random, shape: list[int]) -> list[Spec]:
    """Layers with links between them that end at the input's own size."""
    width, conv = rng.choice([8, 12, 16]), {"type": "conv", "kernel": 3}
    encoder = [
        conv | {"name": "fine", "filters": rng.choice([4, 8])},
        {"type": "batch_norm"},
        {"type": "relu", "name": "skip"},
    ]
    encoder += [conv | {"name": "coarse", "filters": width, "stride": 2, "rate_scale": rng.choice([1, 2])}]
    layers = [{"type": "block", "name": "encoder", "layers": encoder, "rate_scale": rng.choice([1, 0.5])}]
    if rng.random() < 0.4:
        tokens = {"type": "tokens", "class_token": rng.random() < 0.5, "positions": rng.random() < 0.8}
        layers += [tokens, transformer(rng, width), {"type": "grid", "like": "encoder"}]
    else:
        layers += [conv | {"name": "a", "filters": width}, {"type": "tanh"}, conv | {"name": "b", "filters": width}]
        layers += [{"type": "merge", "mode": rng.choice(["add", "multiply"]), "with": ["encoder.coarse"]}]
        layers += [{"type": "silu", "name": "c"}, conv | {"filters": 4, "from": "a"}]
        layers += [{"type": "merge", "mode": "concat", "with": ["c", "b"]}]
    mode = rng.choice(["nearest", "linear"])
    transposed = {"type": "conv_transpose", "filters": 8, "kernel": rng.randint(2, 4), "stride": 2}
    transposed |= {"padding": rng.choice(["same", "valid", 1, [[1, 0]] * (len(shape) - 1)]), "bias": rng.random() < 0.7}
    layers += rng.choice([[], [transposed], [transposed], [{"type": "upsample", "mode": mode}]])
    layers += [{"type": "upsample", "mode": mode, "like": "input"}]
    return [*layers, {"type": "merge", "mode": "concat", "with": ["encoder.skip", "input"]}]


def random_graph(seed: int, masks: bool = False) -> Spec:
    rng = random.Random(seed)
    axes = rng.choice([2, 2, 3] if masks else [1, 1, 2, 2, 3])
    shape = [rng.randint(6, 8 if axes == 3 else 15) for _ in range(axes)] + [rng.choice([1, 3])]
    layers, loss = random_decoder(rng, shape), rng.choice(["cross_entropy", "dice_cross_entropy" if masks else "mse"])
    if masks:
        layers += [{"type": "conv", "name": "scores", "filters": rng.randint(2, 5), "kernel": 1}]
    else:
        gru = {"type": "gru", "units": rng.choice([5, 16]), "bidirectional": rng.random() < 0.6}
        patches = [{"type": "conv", "filters": 8, "kernel": 3, "stride": 3, "padding": "valid"}]
        patches += [{"type": "tokens", "class_token": True}, transformer(rng, 8), {"type": "take"}]
        recurrent = [[gru | {"sequences": False}], [gru, {"type": "take", "index": -1}]]
        layers += rng.choice([patches, [{"type": "global_avg_pool"}], *recurrent * (2 * (axes == 1))])
        layers += [{"type": "dense", "name": "scores", "units": rng.randint(3, 6)}]
    training = {
        "loss": loss,
        "optimizer": rng.choice(OPTIMIZERS),
        "learning_rate": rng.choice(SCHEDULES),
        "steps": STEPS,
    }
    return {"format": 1, "model": {"input": shape, "layers": layers}, "training": training}


KINDS = {"stacks": random_experiment, "graphs": random_graph, "masks": lambda seed: random_graph(seed, masks=True)}


def from_file(path: str) -> Spec:
    experiment = json.loads(Path(path).read_text(encoding="utf-8"))
    experiment["model"]["layers"] = [layer for layer in experiment["model"]["layers"] if layer["type"] != "dropout"]
    loss = experiment.get("training", {}).get("loss", "cross_entropy")
    # One large step: in a deep network, rounding differences would swamp a second one.
    return experiment | {"training": {"loss": loss, "optimizer": {"type": "sgd"}, "learning_rate": 0.1, "steps": 1}}


def starting_weights(network: torch.nn.Module) -> Tensors:
    """Random, with no bias or statistic left at 0 or 1."""
    residuals = [m for m in network.modules() if isinstance(m, twin.Branches) and m.merge == "add"]
    if len(residuals) > 8:  # Deep and at full strength, they turn float32 rounding into 5% of every gradient.
        for residual in residuals:
            for last in list(residual[0].children())[-1:]:
                for tensor in twin.tensors_of(last).values():
                    tensor.mul_(0.05)
    return {n: t + 0.2 * torch.rand_like(t) if t.dim() == 1 else t for n, t in twin.tensors_of(network).items()}


def train_twin(experiment: Spec, start: Tensors, x: Any, y: Any, dtype: torch.dtype) -> tuple[list[float], Tensors]:
    network, training = twin.build(experiment["model"], dtype), experiment["training"]
    network.load_state_dict(start, strict=False)  # Not strict: shared tensors come once.
    trainer, per_epoch, losses = twin.Trainer(network, training), math.ceil(SAMPLES / BATCH), []
    inputs, labels = torch.from_numpy(x).movedim(-1, 1).to(dtype), y if isinstance(y, list) else torch.from_numpy(y)
    full = x.shape[-2]
    own_steps = [math.ceil(network.shape[0] * line_width(i, full) / full) for i in range(SAMPLES)]  # Read by CTC only.
    for step in range(training["steps"]):
        rows = slice(step % per_epoch * BATCH, (step % per_epoch + 1) * BATCH)
        rate = twin.rate_at(training["learning_rate"], step, per_epoch, training["steps"])
        losses.append(trainer.step(inputs[rows], labels[rows], rate, own_steps[rows]))
    return losses, twin.tensors_of(network)


def disagreement(experiment: Spec, seed: int, folder: Path, options: argparse.Namespace) -> str | None:
    """Trains both ways. Returns the first difference, or None."""
    experiment["training"] |= {"batch_size": BATCH, "shuffle": False, "recalibrate": False}
    torch.manual_seed(seed)
    network = twin.build(experiment["model"])
    start = starting_weights(network)
    save_file(start, folder / "start.safetensors")
    x, y = made_up_data(experiment, network.shape, SAMPLES, seed)
    path, run = write_experiment(folder, experiment, network.shape, x, y), folder / "run"

    train = ["train", path, "--out", run, "--init", folder / "start.safetensors", "--device", options.device]
    export = ["export", run, "--checkpoint", "last", "--to", folder / "end.safetensors"]
    for launcher, command in (shlex.split(options.launcher), train), ([], export):
        done = subprocess.run([*launcher, options.cli, *command], capture_output=True, text=True, timeout=600)
        if done.returncode:
            return f"{command[0]} exited {done.returncode}: {done.stderr.strip()[-300:]}"
    losses, end = metric(run, "train/loss"), load_file(folder / "end.safetensors")
    if len(losses) != experiment["training"]["steps"]:
        return f"{len(losses)} losses logged for {experiment['training']['steps']} steps"
    if odd := {(n, t.shape) for n, t in end.items()} ^ {(n, t.shape) for n, t in start.items()}:
        return f"tensor names or shapes differ: {sorted(odd)[:4]}"

    exact_losses, exact = train_twin(experiment, start, x, y, torch.float64)
    rounded_losses, rounded = train_twin(experiment, start, x, y, torch.float32)
    for step, (ours, theirs, nearby) in enumerate(zip(losses, exact_losses, rounded_losses, strict=False), 1):
        if not abs(ours - theirs) <= LOSS_TOLERANCE * max(abs(theirs), 0.1) + ROUNDING * abs(nearby - theirs):
            return f"step {step}: loss {ours:.7g}, PyTorch {theirs:.7g}"
    for name, tensor in exact.items():
        error, update, noise = ((other[name] - tensor).norm() for other in (end, start, rounded))
        tolerance = UPDATE_TOLERANCE / 10 if "running" in name else UPDATE_TOLERANCE
        if not error <= tolerance * update + ROUNDING * noise + 1e-6 * math.sqrt(tensor.numel()):
            return f"{name}: off by {error:.3g} in an update of {update:.3g}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("experiments", nargs="*")
    parser.add_argument("--cli", default="build/bin/strata-cli")
    parser.add_argument("--launcher", default="", help="put before the train command, such as 'mpirun -n 2'")
    parser.add_argument("--kind", choices=KINDS, default="stacks")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0, help="the first case's seed")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--keep", type=Path, help="a new folder that keeps every case's files")
    options = parser.parse_args()
    torch.backends.mkldnn.enabled = False  # Its weight gradients are wrong on some small padded inputs.
    cases = {Path(path).stem: from_file(path) for path in options.experiments}
    cases = cases or {f"seed-{s}": KINDS[options.kind](s) for s in range(options.seed, options.seed + options.count)}
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for offset, (name, experiment) in enumerate(cases.items()):
            for draw in range(2):
                folder = (options.keep or Path(scratch)) / f"{name}-draw-{draw}"
                folder.mkdir(parents=True)
                if not (problem := disagreement(experiment, 2 * (options.seed + offset) + draw, folder, options)):
                    break
            else:
                failed += 1
                print(f"{name}: {problem}")
    print(f"{len(cases) - failed} of {len(cases)} networks train as in PyTorch")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
