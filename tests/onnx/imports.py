"""Imports graphs of the kinds that other programs write, and compares Strata's outputs with ONNX Runtime's.

    python tests/onnx/imports.py [MODEL.onnx...]
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper, parser

from strata_cli import gap, imported_outputs, model_of, random_inputs, report

# The opset, the input, the shapes of random weights, and the nodes in ONNX's own syntax, from x to y.
GRAPHS = {
    "scaled-input": (13, "N,3,6,6", {"m": [1, 3, 1, 1], "w": [4, 3, 3, 3], "b": [4, 1, 1]}, """
        k = Constant <value_float = 255.0> ()  a = Div(x, k)  s = Sub(a, m)
        c = Conv <auto_pad = "SAME_LOWER", strides = [2, 2]> (s, w)  d = Sub(b, c)  r = Relu(d)  y = Mul(b, r)"""),
    "keras-padding": (13, "N,9,9,3", {"w": [4, 3, 3, 3], "d": [4, 5]}, """
        p = Constant <value_ints = [0, 0, 1, 0, 0, 2, 1, 0]> ()  a = Pad(x, p)  t = Transpose <perm = [0, 3, 1, 2]> (a)
        c = Conv <strides = [2, 1]> (t, w)  r = Relu(c)  q = Constant <value_ints = [0, 0, 1, 1, 0, 0, 1, 1]> ()
        z = Pad(r, q)  m = MaxPool <kernel_shape = [3, 3], strides = [2, 2]> (z)
        l = Transpose <perm = [0, 2, 3, 1]> (m)  g = ReduceMean <axes = [1, 2], keepdims = 0> (l)  y = MatMul(g, d)"""),
    "keras-conv1d": (13, "N,12,3", {"w": [4, 3, 1, 3]}, """
        k = Constant <value_ints = [1]> ()  u = Unsqueeze(x, k)  t = Transpose <perm = [0, 3, 1, 2]> (u)
        c = Conv <pads = [0, 1, 0, 1]> (t, w)  y = GlobalMaxPool(c)"""),
    "pools": (13, "N,2,11,10", {}, """
        a = MaxPool <kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1> (x)
        b = AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1> (a)
        y = AveragePool <kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1> (b)"""),
    "squeeze-excite": (13, "N,6,5,5", {"w": [2, 6, 1, 1], "v": [6, 2, 1, 1], "b": [6]}, """
        g = GlobalAveragePool(x)  a = Conv(g, w)  s = Sigmoid(a)  m = Mul(s, a)  c = Conv(m, v, b)
        h = HardSigmoid(c)  y = Mul(h, x)"""),
    "hard-swish-in-parts": (13, "N,8", {}, """
        k0 = Constant <value_float = 0.0> ()  k3 = Constant <value_float = 3.0> ()
        k6 = Constant <value_float = 6.0> ()  a = Add(x, k3)  c = Clip(a, k0, k6)  m = Mul(x, c)  y = Div(m, k6)"""),
    "channel-shuffle": (13, "N,6,4,4", {"w": [3, 6, 3, 3], "s": [6], "b": [6]}, """
        k = Constant <value_ints = [0, 2, 3, 4, 4]> ()  a = Reshape(x, k)  t = Transpose <perm = [0, 2, 1, 3, 4]> (a)
        j = Constant <value_ints = [0, 6, 4, 4]> ()  r = Reshape(t, j)  v = Mul(s, s)
        n = BatchNormalization(r, s, b, b, v)  p = MaxPool <kernel_shape = [2, 2]> (n)  y = Conv(p, w)"""),
    "image-as-a-row": (13, "N,36", {"w": [2, 1, 3, 3], "d": [3, 32], "b": [1, 3]}, """
        k = Constant <value_ints = [-1, 1, 6, 6]> ()  r = Reshape(x, k)  c = Conv(r, w)  f = Flatten(c)
        y = Gemm <alpha = 0.5, beta = 2.0, transB = 1> (f, d, b)"""),
    "pytorch-crnn": (13, "N,2,3,5", {"w": [1, 16, 6], "r": [1, 16, 4], "b": [1, 32]}, """
        k = Constant <value_ints = [0, 6, 5]> ()  a = Reshape(x, k)  t = Transpose <perm = [2, 0, 1]> (a)
        s = LSTM <hidden_size = 4> (t, w, r, b)  j = Constant <value_ints = [1]> ()  q = Squeeze(s, j)
        u = Transpose <perm = [1, 0, 2]> (q)  i = Constant <value_int = -1> ()  y = Gather <axis = 1> (u, i)"""),
    "newer-norms": (21, "N,6,3,4", {"s": [6], "b": [6]}, """
        g = GroupNormalization <num_groups = 2> (x, s, b)  a = Gelu(g)  y = InstanceNormalization(a, b, s)"""),
}  # fmt: skip


def written(graph: tuple, file: Path) -> Path:
    opset, sizes, weights, nodes = graph
    header = f'<ir_version: 10, opset_import: ["": {opset}]> g (float[{sizes}] x) => (float[] y)'
    model, rng = parser.parse_model(f"{header} {{ {nodes} }}"), np.random.default_rng(3)
    for name, shape in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(rng.standard_normal(shape, np.float32), name))
    onnx.save(model, file)
    return file


def compare(case: tuple | Path, folder: Path) -> dict[str, float]:
    file = case if isinstance(case, Path) else written(case, folder / "model.onnx")
    actual = imported_outputs(file, random_inputs, folder)
    experiment = folder / f"{file.stem}-imported.json"
    session = onnxruntime.InferenceSession(file)
    port, x = session.get_inputs()[0], random_inputs(experiment)
    if port.shape[1:] != model_of(experiment)["input"]:
        x = np.moveaxis(x, -1, 1)
    expected = np.concatenate([session.run(None, {port.name: one.reshape(1, *port.shape[1:])})[0] for one in x])
    if actual.ndim > 2 and actual.shape != expected.shape:
        actual = np.moveaxis(actual, -1, 1)
    return {"runtime": gap(actual.reshape(expected.shape), expected)}


if __name__ == "__main__":
    report([(Path(name).stem, Path(name)) for name in sys.argv[1:]] or GRAPHS.items(), compare)
