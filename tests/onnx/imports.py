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
    "u-net": (13, "N,2,6,6", {"w": [4, 2, 3, 3], "t": [4, 1, 3, 3], "b": [2], "v": [3, 4, 1, 1]}, """
        d = Conv <strides = [2, 2], pads = [1, 1, 1, 1]> (x, w)
        u = ConvTranspose <strides = [2, 2], pads = [1, 1, 1, 1], output_padding = [1, 1], group = 2> (d, t, b)
        c = Concat <axis = 1> (x, u)  y = Conv(c, v)"""),
    "transposed-convolutions": (13, "N,2,3,4", {"t": [2, 2, 3, 2], "b": [2]}, """
        a = ConvTranspose <strides = [2, 3], output_padding = [1, 2]> (x, t, b)
        c = ConvTranspose <strides = [2, 1], auto_pad = "SAME_UPPER"> (a, t)
        y = ConvTranspose <strides = [2, 2], auto_pad = "SAME_LOWER"> (c, t)"""),
    "resizing": (19, "N,2,5,4", {}, """
        s = Constant <value_floats = [1.0, 1.0, 2.0, 1.5]> ()  z = Constant <value_ints = [1, 2, 7, 9]> ()
        a = Resize(x, , s)  b = Resize <mode = "linear", coordinate_transformation_mode = "align_corners"> (a, , , z)
        c = Resize <mode = "cubic"> (b, , s)  d = Resize <mode = "linear", antialias = 1> (c, , , z)
        e = Resize <mode = "linear"> (d, , s)
        y = Resize <coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"> (e, , , z)"""),
    "gru": (14, "N,5,3", {"w": [2, 12, 3], "r": [2, 12, 4], "b": [2, 24], "v": [1, 6, 8], "q": [1, 6, 2]}, """
        t = Transpose <perm = [1, 0, 2]> (x)
        s = GRU <hidden_size = 4, direction = "bidirectional", linear_before_reset = 1> (t, w, r, b)
        u = Transpose <perm = [0, 2, 1, 3]> (s)  k = Constant <value_ints = [0, 0, -1]> ()  j = Reshape(u, k)
        e, h = GRU <hidden_size = 2, direction = "reverse", linear_before_reset = 1> (j, v, q)
        y = Transpose <perm = [1, 0, 2]> (h)"""),
    "packed-causal-attention": (17, "N,5,8", {"w": [8, 24], "b": [24], "o": [8, 8]}, """
        m = MatMul(x, w)  a = Add(m, b)  z = Constant <value_ints = [0, 5, 3, 2, 4]> ()  r = Reshape(a, z)
        t = Transpose <perm = [2, 0, 3, 1, 4]> (r)  q, k, v = Split(t)  kt = Transpose <perm = [0, 1, 2, 4, 3]> (k)
        s = MatMul(q, kt)  n = Constant <value_float = 3.0> ()  d = Div(s, n)  f = Constant <value_ints = [5, 5]> ()
        e = Expand(n, f)  l = Trilu <upper = 0> (e)  seen = Cast <to = 9> (l)  no = Constant <value_float = -1e9> ()
        h = Where(seen, d, no)  p = Softmax(h)  g = MatMul(p, v)  u = Transpose <perm = [0, 1, 3, 2, 4]> (g)
        j = Constant <value_ints = [-1, 5, 8]> ()  c = Reshape(u, j)  y = MatMul(c, o)"""),
    "windows-in-the-batch": (17, "N,3,4,4", {"w": [4, 3, 1, 1], "b": [4, 4]}, """
        c = Conv(x, w)  z = Constant <value_ints = [0, 4, 2, 2, 2, 2]> ()  r = Reshape(c, z)
        t = Transpose <perm = [0, 2, 4, 3, 5, 1]> (r)  j = Constant <value_ints = [-1, 4, 4]> ()  v = Reshape(t, j)
        s = Einsum <equation = "bic,bjc->bij"> (v, v)  a = Add(s, b)  p = Softmax(a)
        g = Einsum <equation = "...ij,...jc"> (p, v)  k = Constant <value_ints = [-1, 64]> ()  y = Reshape(g, k)"""),
    "pads-and-picks": (18, "N,4,5,6", {}, """
        p = Constant <value_ints = [0, 0, 2, -1, 0, 0, 1, 2]> ()  a = Pad <mode = "reflect"> (x, p)
        q = Constant <value_ints = [0, 1, 0, 1, 0, 3, 0, 0]> ()  n = Constant <value_float = 0.5> ()  b = Pad(a, q, n)
        i = Constant <value_ints = [7, 0, 2, 4, -1, 3, 3, 1]> ()  g = Gather <axis = 2> (b, i)
        d = DepthToSpace <blocksize = 2, mode = "CRD"> (g)  k = Constant <value_ints = [1, 2, 1, 1]> ()  t = Tile(d, k)
        y = AveragePool <kernel_shape = [3, 3], strides = [2, 2], pads = [1, 0, 1, 0], count_include_pad = 1> (t)"""),
    "functions": (18, "N,3,7", {"s": [7]}, """
        lo = Constant <value_float = -0.5> ()  hi = Constant <value_float = 0.8> ()  a = Clip(x, lo, hi)  b = Selu(a)
        c = Celu <alpha = 0.5> (b)  d = Max(c, x)  e = Softsign(d)  f = LpNormalization <axis = 1> (e)
        g = Min(f, s)  k = Constant <value_ints = [1]> ()  m = ReduceMin(g, k)  h = Sub(g, m)
        y = Softmax <axis = 1> (h)"""),
    "loop-and-if": (17, "N,4", {"w": [4, 4]}, """
        n = Constant <value_int = 3> ()  one = Constant <value_int = 1> ()
        y = Loop <body = turn (int64 i, bool go, float[N, 4] h) => (bool on, float[N, 4] next) {
            on = Identity(go)  m = MatMul(h, w)  second = Equal(i, one)
            next = If <then_branch = a () => (float[N, 4] t) { t = Tanh(m) },
                       else_branch = b () => (float[N, 4] r) { r = Sigmoid(m) }> (second) }> (n, , x)"""),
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
    if actual.ndim > 3 or (actual.ndim == 3 and actual.shape != expected.shape):
        actual = np.moveaxis(actual, -1, 1)
    return {"runtime": gap(actual.reshape(expected.shape), expected)}


if __name__ == "__main__":
    report([(Path(name).stem, Path(name)) for name in sys.argv[1:]] or GRAPHS.items(), compare)
