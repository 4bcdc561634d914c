"""Compare Tachy with ONNX Runtime on real models. The exit status is 1 if an output is out of tolerance."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import numpy as np

from . import peers, pretrained
from .libtachy import Arrays, Model, TachyError, relative_error

TOLERANCE = 1e-4
# These magnify rounding errors.
TOLERANCES = {"piper": 1e-3, "smollm2": 1e-3}


def find(name: str, folder: Path) -> tuple[Path, list[Arrays]]:
    if name in pretrained.RECIPES or name in pretrained.OTHER_SIZES:
        return pretrained.obtain(name, folder)
    with np.load(Path(name).with_suffix(".npz")) as arrays:
        return Path(name), [dict(arrays)]


def check(library: Path, path: Path, samples: list[Arrays], devices: list[str]) -> bool:
    expected = list(map(peers.onnxruntime(path, 0, samples[0]), samples))
    passed, tolerance = True, TOLERANCES.get(pretrained.base_name(path.stem), TOLERANCE)
    for device in devices:
        try:
            model = Model(library, path, device)
            error = max(map(relative_error, map(model.predict, samples), expected))
            verdict = f"error {error:.1e} of the largest output on {len(samples)} inputs, {model.device()}"
        except TachyError as failure:
            error, verdict = float("inf"), str(failure)
        passed &= error <= tolerance
        print(f"{'ok' if error <= tolerance else 'FAILED':7}{path.stem:21} {device:8}{verdict}", flush=True)
    return passed


def model_parser(program: str, description: str | None, default_models: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=program, description=description)
    usage = f"{', '.join(pretrained.RECIPES)}, or an .onnx file with its inputs by name in an .npz file beside it"
    parser.add_argument("models", nargs="*", default=default_models, help=usage)
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--devices", nargs="*", default=["cpu", "vulkan"], help="the devices to check")
    return parser


def main() -> int:
    args = model_parser("tools/check-models", __doc__, list(pretrained.RECIPES)).parse_args()
    verdicts = [check(args.library, *find(name, args.folder), args.devices) for name in args.models]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
