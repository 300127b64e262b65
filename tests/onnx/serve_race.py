"""Times `strata-cli evaluate` beside ONNX Runtime on Strata's own export of the same network, turn about.

    python tests/onnx/serve_race.py [--rounds 3] [--at-least RATIO] [EXPERIMENT...]

Strata's time for a batch is the difference between scoring all batches and a few, so starting up does not count.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

EXPERIMENTS = Path(__file__).resolve().parents[1] / "pytorch" / "networks"
BATCH, FEW, ALL = 16, 2, 14


def seconds(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def race(source: Path, folder: Path, options: argparse.Namespace) -> float:
    def strata(*arguments: Any) -> None:
        subprocess.run([options.cli, *map(str, arguments)], check=True, capture_output=True)

    model = json.loads(source.read_text())["model"]
    x = np.random.default_rng(0).standard_normal((BATCH * ALL, *model["input"]), np.float32)
    np.savez(folder / "x.npz", x=x, y=np.arange(len(x)) % 2)
    data, training = {"train": "x.npz", "validation": 0}, {"steps": 0, "batch_size": BATCH}
    (folder / "e.json").write_text(json.dumps({"format": 1, "model": model, "data": data, "training": training}))
    strata("train", folder / "e.json", "--out", folder / "run")
    strata("export", folder / "run", "--to", folder / "m.onnx")
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = len(os.sched_getaffinity(0))
    settings.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(folder / "m.onnx", settings)
    batch = {"input": np.ascontiguousarray(np.moveaxis(x[:BATCH], -1, 1))}
    evaluate = "evaluate", folder / "run", "--split", "train", "--batches"
    few, whole, theirs = [], [], []
    for _ in range(options.rounds):
        few.append(seconds(lambda: strata(*evaluate, FEW)))
        whole.append(seconds(lambda: strata(*evaluate, ALL)))
        theirs.append(statistics.median(seconds(lambda: session.run(None, batch)) for _ in range(ALL)))
    ours = (min(whole) - min(few)) / (ALL - FEW)
    ratio = min(theirs) / ours
    print(f"{source.stem:11} Strata {ours * 1e3:7.1f} ms  ONNX Runtime {min(theirs) * 1e3:7.1f} ms  {ratio:.2f}x")
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("experiments", nargs="*", type=Path, help="classifiers; by default resnet-18 and vit-small")
    parser.add_argument("--cli", default="build/bin/strata-cli")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--at-least", type=float, default=0, help="exit 1 if the mean speed ratio is lower")
    options = parser.parse_args()
    ratios = []
    for source in options.experiments or [EXPERIMENTS / "resnet-18.json", EXPERIMENTS / "vit-small.json"]:
        with tempfile.TemporaryDirectory() as folder:
            ratios.append(race(source, Path(folder), options))
    mean = statistics.geometric_mean(ratios)
    print(f"{mean:.2f}x the speed of ONNX Runtime {onnxruntime.__version__} (geometric mean)")
    return 0 if mean >= options.at_least else 1


if __name__ == "__main__":
    sys.exit(main())
