#!/usr/bin/env python3
"""Times strata-cli with its default threads against --threads 1, beside a number of busy programs.

Exits with 1 if the default takes over 1.3 times as long anywhere.
"""

import argparse
import contextlib
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LIMIT = 1.3
RELU = {"type": "relu"}
POOL = {"type": "max_pool", "size": 2}


def convolution(filters: int, kernel: int) -> list[dict[str, Any]]:
    return [{"type": "conv", "filters": filters, "kernel": kernel}, {"type": "batch_norm"}, RELU, POOL]


# The hidden layers, and the steps that take one thread about half a second. Short operations suffer most from a load.
NETWORKS: dict[str, tuple[list[dict[str, Any]], int]] = {
    "cnn": ([*convolution(32, 5), *convolution(64, 5), {"type": "flatten"}], 30),
    "small-cnn": ([*convolution(6, 5), *convolution(12, 3), {"type": "flatten"}], 200),
    "mlp": ([{"type": "flatten"}, {"type": "dense", "units": 256}, RELU, {"type": "dense", "units": 64}, RELU], 600),
    "lstm": ([{"type": "columns"}, {"type": "lstm", "units": 128, "sequences": False}], 80),
}


def experiment(network: str) -> dict[str, Any]:
    layers, steps = NETWORKS[network]
    return {
        "format": 1,
        "model": {"input": [28, 28, 1], "layers": [*layers, {"type": "dense", "units": 4}]},
        "data": {
            "train": {"synthetic": "blobs", "count": 32 * steps},
            "validation": 0,
            "test": {"synthetic": "blobs", "count": 64 * steps},
        },
        "training": {"batch_size": 32, "steps": steps},
    }


@contextlib.contextmanager
def busy_programs(count: int) -> Iterator[None]:
    loop = ["sh", "-c", "while kill -0 $PPID; do :; done"]  # It ends with this script, even if that is killed.
    programs = [subprocess.Popen(loop) for _ in range(count)]
    try:
        yield
    finally:
        for program in programs:
            program.kill()
            program.wait()


def seconds_of(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def prepare(cli: str, network: str, folder: Path) -> dict[str, list[str | Path]]:
    """Returns the arguments of each command. Training writes folder/timed."""
    file, run = folder / f"{network}.json", folder / network
    file.write_text(json.dumps(experiment(network)))
    # Made-up samples take longer to make than a small network takes to learn from them, so they are stored first.
    stored: dict[str, Any] = {split: str(folder / f"{network}-{split}.npz") for split in ("train", "test")}
    for split, path in stored.items():
        seconds_of(cli, "samples", file, "--split", split, "--to", path)
    file.write_text(json.dumps(experiment(network) | {"data": stored | {"validation": 0}}))
    seconds_of(cli, "train", file, "--out", run, "--set", "training.steps=1")
    return {
        "train": ["train", file, "--out", folder / "timed"],
        "evaluate": ["evaluate", run],
        "predict": ["predict", run, stored["test"]],
    }


def compare(command: list[str | Path], rounds: int, folder: Path) -> tuple[float, float]:
    """Returns the median seconds with the default threads and with one, which take turns."""
    on_one_thread: list[str | Path] = [*command, "--threads", "1"]
    default: list[float] = []
    single: list[float] = []
    for _ in range(rounds):
        for times, arguments in ((default, command), (single, on_one_thread)):
            times.append(seconds_of(*arguments))
            shutil.rmtree(folder / "timed", ignore_errors=True)
    return statistics.median(default), statistics.median(single)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = ["train", "evaluate", "predict"]
    parser.add_argument("--cli", default="build/bin/strata-cli")
    parser.add_argument("--busy", type=int, nargs="+", default=[0, 1, 4], help="the numbers of busy programs")
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--commands", nargs="+", choices=commands, default=commands)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    worst = 0.0
    print(f"{'network':10} {'command':9} {'busy':>4} {'default':>9} {'1 thread':>9} {'ratio':>6}")
    with tempfile.TemporaryDirectory() as scratch:
        for network in options.networks:
            arguments = prepare(options.cli, network, Path(scratch))
            for busy in options.busy:
                for name in options.commands:
                    with busy_programs(busy):
                        default, single = compare([options.cli, *arguments[name]], options.rounds, Path(scratch))
                    ratio = default / single
                    worst = max(worst, ratio)
                    print(f"{network:10} {name:9} {busy:4} {default:7.2f} s {single:7.2f} s {ratio:6.2f}", flush=True)
    return 1 if worst > LIMIT else 0


if __name__ == "__main__":
    sys.exit(main())
