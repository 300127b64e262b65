"""Times training steps on one GPU in Strata and in PyTorch, turn about, on the same networks.

    python tests/pytorch/gpu_race.py [--device cuda:0] [--precision fp32|tf32|mixed] [NETWORK:BATCH]...

Both upload the batch for every step and read its loss. PyTorch has pinned memory, a fused optimizer, cuDNN's timed
choice of algorithms and the better of its two memory layouts. The figure is the median step of the best round.
A network is one of networks/ here, or a template.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch

import twin

HERE = Path(__file__).resolve().parent
FOLDERS = [HERE / "networks", HERE.parents[1] / "resources" / "templates"]
NETWORKS = [
    "mnist-cnn:128", "nodule-3d:16", "resnet164:128", "text-lines:16",
    "resnet-18:64", "resnet-50:64", "mobilenet:64", "unet:16", "unet-3d:4", "vit-small:32",
]  # fmt: skip
WARM_UP = 3


def time_pytorch(experiment: dict, device: str, channels_last: bool, steps: int) -> float:
    training, twin.BatchNorm.population_variance = experiment["training"], False
    network, samples = twin.build(experiment["model"]).to(device), training["batch_size"]
    inputs = torch.randn(samples, *experiment["model"]["input"]).movedim(-1, 1).contiguous()
    if channels_last and inputs.dim() >= 4:
        layout = torch.channels_last_3d if inputs.dim() == 5 else torch.channels_last
        network, inputs = network.to(memory_format=layout), inputs.to(memory_format=layout)
    inputs = inputs if device == "cpu" else inputs.pin_memory()
    if training.get("loss") == "ctc":
        labels = torch.randint(1, network.shape[-1], (samples, max(network.shape[0] // 4, 1))).tolist()
    elif training.get("loss", "cross_entropy") in ("cross_entropy", "dice_cross_entropy"):
        labels = torch.randint(network.shape[-1], (samples, *network.shape[:-1]), device=device)
    else:
        labels = torch.rand(samples, *network.shape, device=device)
    if training["precision"] == "mixed":
        network.forward = torch.autocast(device.split(":")[0], torch.bfloat16)(network.forward)
        network.register_forward_hook(lambda _network, _inputs, scores: scores.float())
    can_fuse = device != "cpu" and training.get("optimizer", {}).get("type") != "rmsprop"
    fused = {"fused": True} if can_fuse else {}
    trainer, seconds = twin.Trainer(network, training | {"precision": "fp32"}, **fused), []
    for _ in range(WARM_UP + steps):
        start = time.perf_counter()
        trainer.step(inputs.to(device, non_blocking=True), labels, training["learning_rate"])
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[WARM_UP:])


def time_strata(experiment: dict, options: argparse.Namespace) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(experiment, file)
        file.flush()
        command = [options.bench, file.name, options.device, str(options.steps)]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr.strip())
    return float(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("networks", nargs="*", metavar="NETWORK:BATCH", default=NETWORKS)
    parser.add_argument("--bench", default="build/bench-bin/StepBench")
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--precision", choices=["fp32", "tf32", "mixed"], default="fp32")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--steps", type=int, default=20)
    options = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = options.precision != "fp32"
    rival = "cpu" if not torch.cuda.is_available() else options.device if "cuda" in options.device else "cuda:0"
    print(f"Strata on {options.device}, PyTorch {torch.__version__} on {rival}, in {options.precision}")
    for network in options.networks:
        name, batch = network.split(":")
        file = next(path for folder in FOLDERS if (path := folder / f"{name}.json").exists())
        template = json.loads(file.read_text(encoding="utf-8"))
        training = {key: value for key, value in template["training"].items() if key in ("loss", "optimizer")}
        training |= {"learning_rate": 1e-4, "batch_size": int(batch), "steps": 1, "precision": options.precision}
        experiment = {"format": 1, "model": template["model"], "training": training}
        ours, theirs = [], []
        for _ in range(options.rounds):
            ours.append(time_strata(experiment, options))
            theirs += [time_pytorch(experiment, rival, last, options.steps) for last in (False, True)]
            torch.cuda.empty_cache()
        print(
            f"{name:11} batch {batch:>3}  Strata {min(ours) * 1e3:8.2f} ms  PyTorch {min(theirs) * 1e3:8.2f} ms  "
            f"speed {min(theirs) / min(ours):.2f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
