"""The real models that Tachy is checked on, each with sample inputs."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from .libtachy import Array, Arrays


def noise(*shape: int) -> Array:
    return np.random.default_rng(0).standard_normal(shape, dtype=np.float32)


def image(batch: int = 1, height: int = 224, width: int = 224) -> Arrays:
    return {"pixels": noise(batch, 3, height, width)}


def tokens(batch: int, length: int) -> Array:
    return np.random.default_rng(0).integers(1000, 20000, (batch, length))


def text(batch: int, length: int) -> Arrays:
    """Each sentence after the first is shorter than the one before, and padded."""
    mask = np.arange(length) < np.linspace(length, length / 2, batch)[:, None]
    return {"input_ids": tokens(batch, length) * mask, "attention_mask": mask.astype(np.int64)}


def typed_text(batch: int, length: int) -> Arrays:
    return text(batch, length) | {"token_type_ids": np.zeros((batch, length), np.int64)}


def translation(batch: int, length: int, written: int) -> Arrays:
    return text(batch, length) | {"decoder_input_ids": tokens(batch, written)}


def continuation(layers: int, heads: int, batch: int, old: int, new: int) -> Arrays:
    positions = np.tile(np.arange(old, old + new), (batch, 1))
    mask = np.ones((batch, old + new), np.int64)
    names = (f"past_key_values.{layer}.{part}" for layer in range(layers) for part in ("key", "value"))
    past = {name: 0.3 * noise(batch, heads, old, 64) for name in names}
    return {"input_ids": tokens(batch, new), "attention_mask": mask, "position_ids": positions} | past


def phonemes(length: int) -> Arrays:
    """Both scales of the noise are zero, so that the voice is repeatable."""
    scales = np.array([0, 1, 0], np.float32)
    return {"input": tokens(1, length) % 100, "input_lengths": np.array([length]), "scales": scales}


def download(repository: str, name: str, path: Path, _: Arrays) -> None:
    from huggingface_hub import hf_hub_download

    shutil.copyfile(hf_hub_download(repository, name), path.with_suffix(".part"))
    path.with_suffix(".part").rename(path)


@dataclass(frozen=True)
class Recipe:
    # A download, or the name of a function in `makers`, which is slow to import.
    make: Callable[[Path, Arrays], None] | str
    # The first is exported and timed. All are checked, on one executor.
    samples: list[Arrays]


MINILM = partial(download, "Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
PIPER = partial(download, "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
RECIPES = {
    "resnet18": Recipe("classifier", [image()]),
    "resnet50": Recipe("classifier", [image()]),
    "mobilenetv2": Recipe("classifier", [image()]),
    "minilm": Recipe(
        MINILM, [typed_text(*shape) for shape in [(1, 128), (1, 1), (3, 17), (8, 64), (2, 301), (1, 128)]]
    ),
    "vit-base": Recipe("vit_base", [image()]),
    "whisper-tiny-encoder": Recipe("whisper_encoder", [{"mel": 0.5 * noise(1, 80, 3000)}]),
    "whisper-tiny-decoder": Recipe("whisper_decoder", [text(1, 16) | {"audio": noise(1, 1500, 384)}]),
    "distilgpt2": Recipe("distilgpt2", [text(1, 64)]),
    "detr": Recipe("detr", [image(1, 480, 640)]),
    "piper": Recipe(PIPER, [phonemes(64), phonemes(9)]),
    "distilgpt2-cached": Recipe("distilgpt2_cached", [continuation(6, 12, 2, 5, 3), continuation(6, 12, 1, 40, 1)]),
    "smollm2": Recipe("smollm2", [continuation(30, 3, 2, 5, 4), continuation(30, 3, 1, 9, 1)]),
    "t5-small": Recipe("t5_small", [translation(2, 19, 5), translation(1, 7, 1)]),
    "dinov2-small": Recipe("dinov2", [image(2, 56, 84), image(1, 126, 98)]),
    "wav2vec2": Recipe("wav2vec2", [{"samples": noise(2, 4000)}, {"samples": noise(1, 9001)}]),
    "lstm": Recipe("lstm", [{"input_ids": tokens(1, 40)}, {"input_ids": tokens(3, 7)}]),
    "lraspp": Recipe("lraspp", [image(2, 128, 160), image(1, 97, 131)]),
    "faster-rcnn": Recipe("faster_rcnn", [image(1, 200, 240), image(1, 181, 150)]),
}
# Exports have fixed shapes, so each of these is a file of its own.
OTHER_SIZES = {
    **{f"{name}@8": image(8) for name in ("resnet18", "resnet50", "mobilenetv2", "vit-base")},
    **{f"{name}@97x131": image(1, 97, 131) for name in ("resnet18", "resnet50", "mobilenetv2")},
    **{f"{name}@720x1280": image(1, 720, 1280) for name in ("resnet18", "resnet50", "mobilenetv2")},
    "minilm@8": typed_text(8, 128),
    "minilm@1x7": typed_text(1, 7),
    "minilm@1x512": typed_text(1, 512),
    "whisper-tiny-encoder@8": {"mel": 0.5 * noise(8, 80, 3000)},
    "detr@8x200x264": image(8, 200, 264),
    "piper@1x9": phonemes(9),
    "piper@1x400": phonemes(400),
}


def base_name(name: str) -> str:
    return name.partition("@")[0]


def obtain(name: str, folder: Path) -> tuple[Path, list[Arrays]]:
    """The model's file, made unless the folder has it, and sample inputs."""
    path, recipe = folder / f"{name}.onnx", RECIPES[base_name(name)]
    samples = [OTHER_SIZES[name]] if name in OTHER_SIZES else recipe.samples
    if not path.exists():
        print(f"making {path}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        if isinstance(recipe.make, str):
            from . import makers

            getattr(makers, recipe.make)(path, samples[0])
        else:
            recipe.make(path, samples[0])
    return path, samples
