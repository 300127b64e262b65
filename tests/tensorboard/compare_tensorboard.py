"""Checks Strata against TensorBoard's own reader, both ways.

Usage: python compare_tensorboard.py BUILD [LOG...]
Strata must read from each LOG every scalar that TensorBoard reads. Then a run is trained, killed and resumed, and
TensorBoard must read from it what metrics.csv holds, each step once. Needs TensorBoard. Exits with 1 on a difference.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer
from tensorboard.util.tensor_util import make_ndarray

STEPS = 3000


def read_with_tensorboard(log, plugin):
    """By folder and tag, every step, time and value."""
    everything = defaultdict(int, {plugin: 0})
    reader = EventMultiplexer(size_guidance={"tensors": 0}, tensor_size_guidance=everything)
    reader.AddRunsFromDirectory(str(log)).Reload()
    return {
        (log / run, tag): [(e.step, e.wall_time, make_ndarray(e.tensor_proto)) for e in reader.Tensors(run, tag)]
        for run, tags in reader.PluginRunToTagToContent(plugin).items()
        for tag in tags
    }


def read_with_strata(build, log):
    scalars = defaultdict(list)
    for line in subprocess.check_output([build / "test-bin/list-scalars", log], text=True).splitlines():
        folder, tag, step, wall_time, value = line.split("\t")
        scalars[Path(folder), tag].append((int(step), float(wall_time), float(value)))
    return scalars


def agree(title, ours, theirs):
    differing = [
        key
        for key in ours.keys() | theirs.keys()
        if not np.array_equal(np.array(ours.get(key, []), float), np.array(theirs.get(key, []), float), equal_nan=True)
    ]
    print(f"{title}: {sum(map(len, theirs.values())):,} scalars in {len(theirs)} curves; differing: {differing or 0}")
    return bool(theirs) and not differing


def check_reading(build, log):
    return agree(log.name, read_with_strata(build, log), read_with_tensorboard(log, "scalars"))


def train_with_a_break(cli, folder):
    """The run is killed well past its last checkpoint, so that the resumed one logs some steps again."""
    points = np.random.default_rng(1).normal(size=(400, 4)).astype(np.float32)
    np.savez(folder / "points.npz", x=points, y=(points.sum(axis=1) > 0).astype(np.int64))
    layers = [{"type": "dense", "units": 512}, {"type": "relu"}] * 2 + [{"type": "dense", "units": 2}]
    experiment = {
        "format": 1,
        "model": {"input": [4], "layers": layers},
        "data": {"train": "points.npz"},
        "training": {"steps": STEPS, "checkpoint_every": 1000},
    }
    (folder / "points.json").write_text(json.dumps(experiment))
    run = folder / "run"
    with subprocess.Popen([cli, "train", folder / "points.json", "--out", run], stderr=subprocess.DEVNULL) as training:
        while training.poll() is None and not logged_step(run, 1100):
            time.sleep(0.01)
        training.kill()
    subprocess.run([cli, "resume", run], check=True, stderr=subprocess.DEVNULL)
    if len(list(run.glob("*tfevents*"))) != 2:
        sys.exit("The run was not resumed into a second event file.")
    return run


def logged_step(run, step):
    metrics = run / "metrics.csv"
    return metrics.exists() and f"\n{step}," in metrics.read_text()


def check_writing(build, folder):
    run = train_with_a_break(build / "bin/strata-cli", folder)
    rows = defaultdict(list)
    with open(run / "metrics.csv") as metrics:
        for row in csv.DictReader(metrics):
            rows[row["metric"]].append((int(row["step"]), float(row["value"])))
    read = {tag: [(s, v) for s, _, v in points] for (_, tag), points in read_with_tensorboard(run, "scalars").items()}
    # An event holds a float, and metrics.csv nine digits.
    differing = [
        tag
        for tag in rows.keys() | read.keys()
        if [step for step, _ in rows[tag]] != [step for step, _ in read.get(tag, [])]
        or not np.allclose(rows[tag], np.array(read[tag], float), rtol=2e-7, atol=1e-37)
    ]
    print(f"A resumed run: {sum(map(len, read.values())):,} scalars in {len(read)} curves; differing: {differing or 0}")

    histograms = read_with_tensorboard(run, "histograms")
    sound = [
        len({step for step, _, _ in series}) == len(series)
        and all((bins[:, 0] <= bins[:, 1]).all() and bins[:, 2].sum() > 0 for _, _, bins in series)
        for series in histograms.values()
    ]
    print(f"Its histograms: {sum(sound)} of {len(sound)} series are sound")
    return not differing and len(read["train/loss"]) == STEPS and bool(sound) and all(sound)


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build, *logs = (Path(argument).resolve() for argument in sys.argv[1:])
    passed = [check_reading(build, log) for log in logs]
    with tempfile.TemporaryDirectory() as folder:
        passed.append(check_writing(build, Path(folder)))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
