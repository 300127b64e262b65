"""Imports five public models, and scores each in Strata and in ONNX Runtime on the first 1,000 test images.

    python tests/onnx/scores.py DATA

DATA holds onnx/, mnist/ and cifar10/. Fashion-MNIST comes from Debian's package.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime

from strata_cli import cli

IMAGES, BATCH = 1000, 100
DIGITS = "mnist/t10k-images-idx3-ubyte.gz"
MODELS = {
    "mnist-8.onnx": (DIGITS, "unit"),
    "mnist_cnn.onnx": (DIGITS, {"mean": [0.1307], "std": [0.3081]}),
    "external-data/mnist.onnx": (DIGITS, {"mean": [0.1307], "std": [0.3081]}),
    "fashion_mnist_cnn.onnx": ("/usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz", "none"),
    "resnet20.onnx": ("cifar10/test_batch.bin", {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}),
}


def accuracies(model: Path, images: Path, scale: object, folder: Path) -> tuple[float, float]:
    data = json.dumps({"train": str(images), "test": str(images), "validation": 0, "scale": scale})
    settings = "--set", f"data={data}", "--set", f"training.batch_size={BATCH}"
    cli("import", model, "--to", folder / "model.json", *settings)
    cli("train", folder / "model.json", "--out", folder / "run", "--set", "training.steps=0")
    ours = json.loads(cli("evaluate", folder / "run", "--batches", IMAGES // BATCH, "--json"))["accuracy"]

    cli("samples", folder / "model.json", "--split", "test", "--to", folder / "test.npz")
    samples, session = np.load(folder / "test.npz"), onnxruntime.InferenceSession(model)
    port, x = session.get_inputs()[0], samples["x"][:IMAGES]
    x = x if list(x.shape[1:]) == port.shape[1:] else np.moveaxis(x, -1, 1)
    answers = [session.run(None, {port.name: one[None]})[0].argmax() for one in x]
    return ours, float(np.mean(answers == samples["y"][:IMAGES]))


if __name__ == "__main__":
    root, worst = Path(sys.argv[1]).resolve(), 0.0
    for name, (source, scaling) in MODELS.items():
        with tempfile.TemporaryDirectory() as scratch:
            strata, runtime = accuracies(root / "onnx" / name, root / source, scaling, Path(scratch))
        print(f"{name:28} Strata {strata:.1%}  ONNX Runtime {runtime:.1%}", flush=True)
        worst = max(worst, abs(strata - runtime))
    sys.exit(1 if worst > 0.002 else 0)
