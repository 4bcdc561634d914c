"""Real models with their real weights, from huggingface.co."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from .libtachy import Arrays


def image() -> Arrays:
    return {"pixels": np.random.default_rng(0).standard_normal((1, 3, 224, 224), dtype=np.float32)}


def text(batch: int, length: int) -> Arrays:
    """Each sentence after the first is shorter than the one before, and padded."""
    mask = np.arange(length) < np.linspace(length, length / 2, batch)[:, None]
    ids = np.random.default_rng(0).integers(1000, 20000, (batch, length)) * mask
    return {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": np.zeros_like(ids)}


def from_timm(repository: str, path: Path) -> None:
    import timm

    from .export import export

    export(timm.create_model(f"hf-hub:{repository}", pretrained=True), image(), path)


def vit_base(path: Path) -> None:
    import transformers

    from .export import export

    classifier = transformers.ViTForImageClassification
    export(classifier.from_pretrained("google/vit-base-patch16-224", attn_implementation="eager"), image(), path)


def minilm(path: Path) -> None:
    from huggingface_hub import hf_hub_download

    shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), path.with_suffix(".part"))
    path.with_suffix(".part").rename(path)


@dataclass(frozen=True)
class Recipe:
    make: Callable[[Path], None]
    # The first is timed. All are checked, on one executor.
    samples: list[Arrays]


RECIPES = {
    "resnet18": Recipe(partial(from_timm, "timm/resnet18.a1_in1k"), [image()]),
    "resnet50": Recipe(partial(from_timm, "timm/resnet50.a1_in1k"), [image()]),
    "mobilenetv2": Recipe(partial(from_timm, "timm/mobilenetv2_100.ra_in1k"), [image()]),
    "minilm": Recipe(minilm, [text(*shape) for shape in [(1, 128), (1, 1), (3, 17), (8, 64), (2, 301), (1, 128)]]),
    "vit-base": Recipe(vit_base, [image()]),
}


def obtain(name: str, folder: Path) -> tuple[Path, list[Arrays]]:
    """The model's file, made unless the folder has it, and sample inputs."""
    path = folder / f"{name}.onnx"
    if not path.exists():
        print(f"making {path}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        RECIPES[name].make(path)
    return path, RECIPES[name].samples
