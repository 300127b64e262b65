"""Prints cases.json: small models as timm and Transformers save them, and the outputs that those libraries give.

    python tests/hub/cases.py > tests/hub/cases.json

A case holds only its tensors' shapes. Their values come from noise(), which Cases.h has too.
"""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
import transformers
from safetensors.torch import load_file, save_file

VIT = {"embed_dim": 12, "depth": 2, "num_heads": 3}
# Each has its arguments and its input's size. A ViT's positions are stored for 224 pixels, and so are resampled.
TIMM: dict[str, tuple[dict[str, Any], list[int]]] = {
    "resnet18": ({"layers": [2, 3, 1, 1], "channels": [8, 8, 16, 16]}, [32, 32]),
    "seresnext26d_32x4d": ({"layers": [1, 1, 1, 1], "channels": [32, 32, 32, 32], "stem_width": 4}, [45, 36]),
    "mobilenetv3_small_050": ({}, [64, 64]),
    "tf_efficientnet_b0": ({}, [64, 64]),
    "convnext_atto": ({"depths": [1, 2, 1, 1], "dims": [8, 8, 16, 16]}, [32, 32]),
    "vit_tiny_patch16_224": (VIT, [48, 256]),
    "deit3_small_patch16_224": (VIT | {"global_pool": "avg", "qkv_bias": False}, [32, 32]),
}
ENCODER = {"hidden_size": 12, "num_hidden_layers": 2, "num_attention_heads": 2, "image_size": 40, "patch_size": 8}
TRANSFORMERS: dict[str, dict[str, Any]] = {
    "ResNetForImageClassification": {"depths": [1, 2], "hidden_sizes": [16, 32], "downsample_in_bottleneck": True},
    "ViTForImageClassification": ENCODER | {"intermediate_size": 20},
    "ViTModel": ENCODER | {"intermediate_size": 20, "hidden_act": "gelu_new"},
    "Dinov2Model": ENCODER,
    "Dinov2ForImageClassification": ENCODER | {"use_swiglu_ffn": True},
}


def noise(name: str, shape: list[int]) -> torch.Tensor:
    seed = 0
    for byte in name.encode():
        seed = (seed * 31 + byte) % 2**32
    bits = (np.arange(np.prod(shape, dtype=int), dtype=np.uint32) + np.uint32(seed)) * np.uint32(2654435761)
    bits = (bits ^ bits >> 15) * np.uint32(2246822519)
    values = (bits ^ bits >> 13) / 2**31 - 1
    if len(shape) > 1:  # With less gain, nothing of the input would reach the end of an EfficientNet.
        values *= (7.5 / np.prod(shape[1:])) ** 0.5 if name.endswith("weight") else 1
    else:
        values = values / 10 if name.endswith(("bias", "mean")) else 1 + values / 4
    return torch.tensor(values.reshape(shape), dtype=torch.float32)


def fill(folder: Path) -> dict[str, list[int]]:
    stored = load_file(folder / "model.safetensors")
    shapes = {name: list(tensor.shape) for name, tensor in stored.items() if "num_batches" not in name}
    save_file(stored | {name: noise(name, shape) for name, shape in shapes.items()}, folder / "model.safetensors")
    return shapes


def from_timm(name: str, folder: Path) -> tuple[Any, dict[str, Any], list[int]]:
    arguments, size = TIMM[name]
    model = timm.create_model(name, num_classes=5, **arguments)
    timm.models.save_for_hf(model, folder, model_args=arguments, safe_serialization=True)
    config = json.loads((folder / "config.json").read_text())
    config["pretrained_cfg"] |= {"input_size": [3, *size], "custom_load": False}
    (folder / "config.json").write_text(json.dumps(config))
    case = {"config": config, "tensors": fill(folder)}
    return timm.create_model(f"local-dir:{folder}", pretrained=True).eval(), case, size


def from_transformers(name: str, folder: Path) -> tuple[Any, dict[str, Any], list[int]]:
    kind, size = getattr(transformers, name), [24, 56]
    kind(kind.config_class(**TRANSFORMERS[name], num_labels=5)).save_pretrained(folder)
    case = {
        "config": json.loads((folder / "config.json").read_text()),
        "preprocessor": {"size": size, "crop_size": size},
        "tensors": fill(folder),
    }
    model = kind.from_pretrained(folder).eval()
    options = {"interpolate_pos_encoding": True} if name.startswith("ViT") else {}
    return lambda x: model(x, **options)["pooler_output" if name.endswith("Model") else "logits"], case, size


def line(name: str) -> str:
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        model, case, size = (from_timm if name in TIMM else from_transformers)(name, Path(folder))
        outputs = model(noise("input", [1, *size, 3]).movedim(-1, 1))
    case["outputs"] = [float(f"{value:.7g}") for value in outputs.flatten().tolist()]
    return f'"{name}": {json.dumps(case, separators=(",", ":"))}'


if __name__ == "__main__":
    print("{\n" + ",\n".join(map(line, [*TIMM, *TRANSFORMERS])) + "\n}")
