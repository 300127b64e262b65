"""Compares what strata-cli reads with Pillow and nibabel, for every image and volume under some folders.

Usage: python compare_readers.py STRATA_CLI FOLDER...
Needs NumPy, Pillow and nibabel. Exits with 1 if any file differs.
"""

import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import nibabel
import numpy as np
from PIL import Image, ImageOps

ENDINGS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".nii", ".nii.gz")
LEVEL = 1 / 255


def read_image(path: Path) -> tuple[np.ndarray, float, float]:
    """The image upright and on white in 0..1, and the largest and the mean difference that are allowed."""
    # From bytes, as Pillow misreads a turned TIFF that it maps into memory.
    with Image.open(io.BytesIO(path.read_bytes())) as stored:
        lossy = stored.format == "JPEG"
        image = ImageOps.exif_transpose(stored)
    if image.mode.startswith("I;16"):
        grey = np.asarray(image, np.float64)
        if "transparency" in image.info:
            grey[grey == image.info["transparency"]] = 65535
        return grey[..., None] / 65535, 1e-6, 1e-6
    rgba = np.asarray(image.convert("RGBA"), np.float64) / 255
    colour, alpha = rgba[..., :3], rgba[..., 3:]
    return colour * alpha + 1 - alpha, 1 if lossy else LEVEL + 1e-6, 2 * LEVEL


def read_volume(path: Path) -> tuple[np.ndarray, float, float]:
    volume = nibabel.load(path)
    assert isinstance(volume, nibabel.Nifti1Image)
    return volume.get_fdata().T[..., None], 1e-3, 1e-3


def read_with_strata(cli: str, path: Path, shape: tuple[int, ...], scale: str) -> np.ndarray:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "samples" / "class").mkdir(parents=True)
        (folder / "samples" / "class" / path.name).symlink_to(path.resolve())
        experiment = {
            "format": 1,
            "model": {"input": shape, "layers": [{"type": "global_avg_pool"}, {"type": "dense", "units": 1}]},
            "data": {"train": "samples", "validation": 0, "scale": scale},
        }
        (folder / "experiment.json").write_text(json.dumps(experiment))
        command = [cli, "samples", str(folder / "experiment.json"), "--to", str(folder / "out.npz")]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise ValueError(done.stderr.strip())
        with np.load(folder / "out.npz") as arrays:
            return np.asarray(arrays["x"][0])


def difference(cli: str, path: Path) -> str | None:
    is_volume = ".nii" in path.suffixes
    expected, largest, mean = read_volume(path) if is_volume else read_image(path)
    try:
        errors = np.abs(read_with_strata(cli, path, expected.shape, "none" if is_volume else "unit") - expected)
    except ValueError as error:
        return str(error)
    if errors.max() > largest or errors.mean() > mean:
        return f"differs by up to {errors.max():.4f}, and by {errors.mean():.4f} on average"
    return None


def main(cli: str, folders: list[str]) -> int:
    files = (path for folder in folders for path in Path(folder).rglob("*"))
    paths = sorted(path for path in files if path.name.lower().endswith(ENDINGS))
    failures = 0
    for path in paths:
        if found := difference(cli, path):
            print(f"{path}: {found}")
            failures += 1
    print(f"{len(paths) - failures} of {len(paths)} files match")
    return 0 if paths and not failures else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]) if len(sys.argv) > 2 else __doc__)
