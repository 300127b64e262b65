"""What the comparisons share: runs with random weights, and Strata's own outputs for them."""

import csv
import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = 2
TOLERANCE = 1e-4


def cli(*arguments: object) -> str:
    done = subprocess.run([ROOT / "build/bin/strata-cli", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip())
    return done.stdout


def experiments() -> list[Path]:
    """Those named on the command line, or else the layer cases and every template."""
    ours = [*sorted(ROOT.glob("tests/onnx/cases/*.json")), *sorted(ROOT.glob("resources/templates/*.json"))]
    return [Path(name) for name in sys.argv[1:]] or ours


def model_of(experiment: Path) -> dict:
    return json.loads(experiment.read_text(encoding="utf-8"))["model"]


def random_inputs(experiment: Path) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((SAMPLES, *model_of(experiment)["input"]), np.float32)


def random_weights(experiment: Path, file: Path) -> Path:
    """No bias or statistic is left at 0 or 1, and values keep about their size from layer to layer."""
    rng, tensors = np.random.default_rng(1), {}
    for tensor in json.loads(cli("summary", experiment, "--json"))["tensors"]:
        name, shape = tensor["name"], tensor["shape"]
        if len(shape) > 1:
            values = rng.standard_normal(shape, np.float32) / np.sqrt(np.prod(shape[1:]))
        else:
            values = rng.uniform(0.7, 1.3, shape) if name.endswith(("weight", "var")) else rng.normal(0, 0.1, shape)
        tensors[name] = values.astype(np.float32)
    save_file(tensors, file)
    return file


def run_and_outputs(experiment: Path, weights: Path, x: np.ndarray, folder: Path) -> tuple[Path, np.ndarray]:
    """A run that holds just those weights, and its raw scores for x, which has its channels last."""
    folder.mkdir()
    output = json.loads(cli("summary", experiment, "--json"))["output"]
    np.savez(folder / "data.npz", x=x, y=np.random.default_rng(2).random((len(x), int(np.prod(output))), np.float32))
    np.save(folder / "x.npy", x)
    training = {"loss": "mse", "steps": 0, "batch_size": len(x), "init": str(weights)}
    data = {"train": "data.npz", "validation": 0, "scale": "none", "target_scale": "none"}
    plain = {"model": model_of(experiment), "data": data, "training": training}
    (folder / "plain.json").write_text(json.dumps(plain))
    cli("train", folder / "plain.json", "--out", folder / "run")
    csv.field_size_limit(sys.maxsize)
    rows = csv.DictReader(io.StringIO(cli("predict", folder / "run", folder / "x.npy")))
    return folder / "run", np.array([row["prediction"].split() for row in rows], np.float32).reshape(-1, *output)


def imported_outputs(model: Path, x: Callable[[Path], np.ndarray], folder: Path) -> np.ndarray:
    """Imports the model, and gives its scores for the inputs that x makes for the experiment."""
    experiment = folder / f"{model.stem}-imported.json"
    cli("import", model, "--to", experiment)
    return run_and_outputs(experiment, experiment.with_suffix(".safetensors"), x(experiment), folder / model.stem)[1]


def gap(actual: np.ndarray, expected: np.ndarray) -> float:
    """The largest difference, as a share of the largest expected value."""
    if actual.shape != expected.shape:
        raise RuntimeError(f"the shape is {actual.shape}, not {expected.shape}")
    return float(np.abs(actual - expected).max() / np.abs(expected).max())


def report(cases: Iterable[tuple[str, object]], compare: Callable[..., dict[str, float]]) -> None:
    """Prints the gaps that compare(case, folder) finds, and exits with 1 unless all are within the tolerance."""
    failures = 0
    for name, case in cases:
        with tempfile.TemporaryDirectory() as folder:
            try:
                gaps = compare(case, Path(folder))
                passed = all(value <= TOLERANCE for value in gaps.values())
                said = "  ".join(f"{what} {value:.1e}" for what, value in gaps.items())
            except RuntimeError as error:
                passed, said = False, str(error)
        failures += not passed
        print(f"{'ok  ' if passed else 'FAIL'} {name:28} {said}", flush=True)
    sys.exit(1 if failures else 0)
