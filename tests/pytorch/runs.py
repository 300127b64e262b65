"""What parity.py and race.py share: made-up data of the right shape, and reading a run's metrics."""

import csv
import json
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Spec = dict[str, Any]
IGNORED = 255  # The mask value that made-up data leaves out of the loss.


def line_width(index: int, full: int) -> int:
    """Made-up text lines come in three widths, so that padding is exercised."""
    return full - index % 3 * full // 8


def made_up_data(experiment: Spec, output: list[int], count: int, seed: int) -> tuple[np.ndarray, Any]:
    """Random samples (channels last) and labels that fit the experiment's input, output and loss."""
    rng, shape = np.random.default_rng(seed), experiment["model"]["input"]
    match experiment["training"].get("loss", "cross_entropy"):
        case "ctc":
            x = rng.integers(0, 256, (count, *shape)).astype(np.float32) / 255
            x[:, [0, -1]] = x[:, :, 0] = 1  # A white border, which is also the colour that "pad" then fills with.
            for i in range(count):
                x[i, :, line_width(i, shape[1]) - 1 :] = 1
            lengths = rng.integers(1, max(2, output[0] // 4 + 1), count)
            return x, [rng.integers(1, output[-1], length).tolist() for length in lengths]
        case "cross_entropy" | "dice_cross_entropy" if len(output) > 1:
            y = rng.integers(0, output[-1], (count, *output[:-1]))
            y[rng.random(y.shape) < rng.uniform(0, 0.5, (count, *[1] * (y.ndim - 1)))] = IGNORED
        case "cross_entropy":
            y = rng.permutation(count) % output[-1]
        case "binary_cross_entropy":
            y = rng.integers(0, 2, (count, *output)).astype(np.float32)
        case _:
            y = rng.standard_normal((count, *output), np.float32)
    return rng.standard_normal((count, *shape), np.float32), y


def write_experiment(folder: Path, experiment: Spec, output: list[int], x: np.ndarray, y: Any) -> Path:
    """Writes the data, and the experiment pointed at it with no validation split."""
    if experiment["training"].get("loss") == "ctc":
        alphabet = "".join(chr(0x4E00 + i) for i in range(output[-1] - 1))
        rows = ["path,text"]
        for i, (image, label) in enumerate(zip(x, y, strict=False)):
            line = image[:, : line_width(i, image.shape[1]), 0]
            Image.fromarray(np.rint(line * 255).astype(np.uint8)).save(folder / f"{i}.png")
            rows.append(f"{i}.png," + "".join(alphabet[symbol - 1] for symbol in label))
        (folder / "lines.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
        data: Spec = {"train": "lines.csv", "alphabet": alphabet, "fit": "pad"}
    else:
        np.savez(folder / "samples.npz", x=x, y=y)
        data = {"train": "samples.npz"} | ({"ignore": IGNORED} if y.dtype.kind == "i" and y.ndim > 1 else {})
    path = folder / "experiment.json"
    path.write_text(json.dumps(experiment | {"data": data | {"validation": 0}}, indent=1))
    return path


def metric(run: Path, name: str, column: str = "value") -> list[float]:
    with open(run / "metrics.csv", newline="", encoding="utf-8") as file:
        return [float(row[column]) for row in csv.DictReader(file) if row["metric"] == name]
