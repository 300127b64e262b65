"""Exports models as PyTorch scripts, loads each and compares its outputs with Strata's.

    python tests/onnx/scripts.py [EXPERIMENT...]
"""

import runpy
from pathlib import Path

import torch

from strata_cli import cli, experiments, gap, random_inputs, random_weights, report, run_and_outputs


def compare(experiment: Path, folder: Path) -> dict[str, float]:
    x = random_inputs(experiment)
    run, expected = run_and_outputs(experiment, random_weights(experiment, folder / "weights"), x, folder / "own")
    cli("export", run, "--to", folder / "model.py")
    model = runpy.run_path(str(folder / "model.py"))["load"]()
    with torch.no_grad():
        return {"torch": gap(model(torch.from_numpy(x).movedim(-1, 1)).numpy(), expected)}


if __name__ == "__main__":
    report(((file.stem, file) for file in experiments()), compare)
