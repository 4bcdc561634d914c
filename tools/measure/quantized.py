"""Quantise real models with ONNX Runtime, and compare Tachy's error on them with that of ONNX Runtime's own run.

An error is the distance from the f32 model's result. The exit status is 1 if Tachy's is over 1.5 times the peer's.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from . import peers, pretrained
from .libtachy import Array, Arrays, Model, relative_error

MARGIN = 1.5
FORMS = ["qdq", "qoperator", "dynamic"]
CALIBRATION_SAMPLES = 4


def picture(seed: int) -> Arrays:
    """Smooth patches under some noise, which keep a classifier's activations nearer to a photograph's than noise."""
    rng = np.random.default_rng(seed)
    patches = np.kron(rng.standard_normal((1, 3, 7, 7)), np.ones((32, 32)))
    return {"pixels": (0.8 * patches + 0.3 * rng.standard_normal(patches.shape)).astype(np.float32)}


def sentence(seed: int) -> Arrays:
    return pretrained.typed_text(1, 128) | {"input_ids": np.random.default_rng(seed).integers(1000, 20000, (1, 128))}


# How to make a sample, and the settings for static quantisation.
MODELS: dict[str, tuple[Callable[[int], Arrays], dict[str, Any]]] = {
    "resnet50": (picture, {"per_channel": True}),
    # With every operator quantised, the attention mask would swamp the scores.
    "minilm": (sentence, {"op_types_to_quantize": ["MatMul", "Gather"]}),
}


class Calibration:
    def __init__(self, sample: Callable[[int], Arrays]) -> None:
        self._samples = map(sample, range(100, 100 + CALIBRATION_SAMPLES))

    def get_next(self) -> Arrays | None:
        return next(self._samples, None)


def obtain(name: str, form: str, original: Path) -> Path:
    """The quantised file, made unless the folder has it. Beside it goes an .npz file with one set of inputs."""
    from onnxruntime.quantization import QuantFormat, QuantType, quantize_dynamic, quantize_static

    path, (sample, settings) = original.with_name(f"{name}-{form}.onnx"), MODELS[name]
    if path.exists():
        return path
    print(f"making {path}", flush=True)
    partial = path.with_suffix(".part.onnx")
    if form == "dynamic":
        # ONNX Runtime has long run ConvInteger with unsigned weights alone.
        quantize_dynamic(original, partial, weight_type=QuantType.QUInt8 if sample is picture else QuantType.QInt8)
    else:
        layout, activations = (
            (QuantFormat.QDQ, QuantType.QInt8) if form == "qdq" else (QuantFormat.QOperator, QuantType.QUInt8)
        )
        quantize_static(original, partial, Calibration(sample), layout, activation_type=activations, **settings)
    inputs: dict[str, Any] = sample(0)
    np.savez(path.with_suffix(".npz"), **inputs)
    return partial.rename(path)


def errors(run: Callable[[Arrays], list[Array]], samples: list[Arrays], exact: list[Array]) -> tuple[float, float]:
    """The root mean square and the largest error of the first output, as shares of the same measures of `exact`."""
    found = [run(sample)[0] for sample in samples]
    spread = np.linalg.norm(np.subtract(found, exact)) / np.linalg.norm(exact)
    return float(spread), relative_error(found, exact)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m measure.quantized", description=__doc__)
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--models", nargs="*", choices=MODELS, default=list(MODELS))
    parser.add_argument("--forms", nargs="*", choices=FORMS, default=FORMS)
    parser.add_argument("--devices", nargs="*", default=["cpu", "vulkan"])
    parser.add_argument("--samples", type=int, default=3)
    args = parser.parse_args()

    passed = True
    for name in args.models:
        original, _ = pretrained.obtain(name, args.folder)
        samples = list(map(MODELS[name][0], range(args.samples)))
        exact = [outputs[0] for outputs in map(peers.onnxruntime(original, 0, samples[0]), samples)]
        for form in args.forms:
            path = obtain(name, form, original)
            theirs = errors(peers.onnxruntime(path, 0, samples[0]), samples, exact)
            print(f"{'':7}{path.stem:20}{'peer':8}rms {theirs[0]:.4f}  largest {theirs[1]:.4f}", flush=True)
            for device in args.devices:
                ours = errors(Model(args.library, path, device).predict, samples, exact)
                ratios = np.divide(ours, theirs)
                is_close = bool((ratios <= MARGIN).all())
                passed &= is_close
                figures = f"rms {ours[0]:.4f}  largest {ours[1]:.4f}  ({ratios[0]:.2f}x, {ratios[1]:.2f}x)"
                print(f"{'ok' if is_close else 'FAILED':7}{path.stem:20}{device:8}{figures}", flush=True)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
