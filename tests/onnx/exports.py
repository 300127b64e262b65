"""Exports models to ONNX, checks the files, runs them in ONNX Runtime and imports them again.

    python tests/onnx/exports.py [EXPERIMENT...]

"back" is the file imported as it is. "traced" is imported from its nodes, as after another program has changed it.
"""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from strata_cli import cli, experiments, gap, imported_outputs, random_inputs, random_weights, report, run_and_outputs


def compare(experiment: Path, folder: Path) -> dict[str, float]:
    x, file = random_inputs(experiment), folder / "back.onnx"
    run, expected = run_and_outputs(experiment, random_weights(experiment, folder / "weights"), x, folder / "own")
    cli("export", run, "--to", file)
    onnx.checker.check_model(file, full_check=True)

    session = onnxruntime.InferenceSession(file)
    batch, single = (session.run(None, {"input": np.moveaxis(part, -1, 1)})[0] for part in (x, x[:1]))
    changed = onnx.load(file)
    changed.graph.node[0].name = "changed"
    onnx.save(changed, folder / "traced.onnx")
    gaps = {"runtime": max(gap(batch, expected), gap(single, expected[:1]))}
    for way in "back", "traced":
        gaps[way] = gap(imported_outputs(folder / f"{way}.onnx", lambda _: x, folder), expected)
    return gaps


if __name__ == "__main__":
    report(((file.stem, file) for file in experiments()), compare)
