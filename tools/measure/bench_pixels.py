"""Check the built-in pixel stage against Pillow, torchvision and OpenCV, then time it on the CPU beside them.

A 1920x1080 RGBA8 frame becomes a normalised NCHW tensor. The exit status is 1 if a result is out of tolerance.
"""

from __future__ import annotations

import argparse
import ctypes
import sys
import tempfile
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_void_p
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from PIL import Image
from torchvision.transforms.v2 import functional as vision

from .clock import Run, median_ms
from .libtachy import Array, Model

MEAN, STD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
FITS = ("stretch", "crop", "letterbox")
FILTERS = ("bilinear", "bicubic", "nearest", "plain_bilinear")
# In levels of 255. The peers round to whole levels, once for each axis.
TOLERANCE = 1.25


class PixelOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *((name, c_int) for name in ("format", "layout", "fit", "filter", "bgr")),
        *((name, c_float * 3) for name in ("mean", "std", "pad")),
        ("width", c_size_t),
        ("height", c_size_t),
        ("size_of", c_char_p),
        ("short_side", c_size_t),
    )


class Stage(Model):
    """The stage, in front of a network that changes nothing."""

    def __init__(self, library: Path, device: str, threads: int, side: int, filter: str, fit: str = "stretch") -> None:
        x, y = (onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 3, side, side]) for name in "xy")
        graph = onnx.helper.make_graph([onnx.helper.make_node("Identity", ["x"], ["y"])], "echo", [x], [y])
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "echo.onnx")
            onnx.save(onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)]), path)
            super().__init__(library, path, device, threads)
        options = PixelOptions(ctypes.sizeof(PixelOptions), fit=FITS.index(fit), filter=FILTERS.index(filter))
        options.mean[:], options.std[:], options.short_side = MEAN, STD, 256 if fit == "crop" else 0
        network, self._program = self._program, c_void_p()
        self._call("add_pixel_input", network, None, byref(options), byref(self._program))
        self._call("destroy_program", network)
        self._call("destroy_executor", self._executor)
        self._call("create_executor", self._handle, self._program, None, byref(self._executor))


def make_frame() -> Array:
    """Waves and noise, clear of black and white, where Pillow's bicubic would clamp between its passes."""
    y, x, channel = np.ogrid[:1080, :1920, :4]
    waves = 128 + 50 * np.sin(x / (9 + 4 * channel)) * np.cos(y / (23 - 5 * channel))
    return np.asarray(waves + np.random.default_rng(1).integers(-50, 51, waves.shape), np.uint8)


def pillow(frame: Array, side: int, filter: str) -> Image.Image:
    # As RGBX the frame is neither copied nor multiplied by its alpha.
    picture = Image.frombuffer("RGBX", frame.shape[1::-1], frame, "raw", "RGBX", 0, 1)
    return picture.resize((side, side), Image.Resampling[filter.upper()])


def blob(pixels: Array) -> Array:
    """OpenCV's quickest way from resized RGBA to the tensor."""
    parameters = cv2.dnn.Image2BlobParams()
    parameters.mean, parameters.scalefactor = (255 * MEAN).tolist(), (1 / (255 * STD)).tolist()
    return np.asarray(cv2.dnn.blobFromImageWithParams(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), parameters))


def torchvision(frame: Array, size: list[int], side: int, filter: str) -> Array:
    resized = vision.resize(torch.from_numpy(frame).permute(2, 0, 1), size, vision.InterpolationMode(filter))
    floats = vision.to_dtype(vision.center_crop(resized[:3], [side, side]), torch.float32, scale=True)
    return np.asarray(vision.normalize(floats, MEAN.tolist(), STD.tolist(), inplace=True))


def check(library: Path, frame: Array, device: str) -> bool:
    bars = cv2.copyMakeBorder(cv2.resize(frame, (640, 360)), 140, 140, 0, 0, cv2.BORDER_CONSTANT)
    cases = [("Pillow", 224, name, "stretch", blob(np.asarray(pillow(frame, 224, name)))) for name in FILTERS[:2]]
    cases += [
        ("Pillow", 640, "nearest", "stretch", blob(np.asarray(pillow(frame, 640, "nearest")))),
        ("torchvision", 224, "bilinear", "crop", torchvision(frame, [256], 224, "bilinear")),
        ("torchvision", 640, "bicubic", "stretch", torchvision(frame, [640, 640], 640, "bicubic")),
        ("OpenCV", 224, "plain_bilinear", "stretch", blob(cv2.resize(frame, (224, 224)))),
        ("OpenCV", 640, "plain_bilinear", "letterbox", blob(bars)),
    ]
    passed = True
    for peer, side, filter, fit, expected in cases:
        [found] = Stage(library, device, 0, side, filter, fit).predict({"x.pixels": frame})
        error = float(np.abs((found - expected) * 255 * STD[:, None, None]).max())
        passed &= error <= TOLERANCE
        verdict = "ok" if error <= TOLERANCE else "FAILED"
        print(f"{verdict:7}{device:8}{side:4} {filter:15}{fit:10}within {error:.2f} levels of {peer}", flush=True)
    return passed


def race(library: Path, frame: Array, side: int, filter: str, threads: int, rounds: int) -> str:
    cv2.setNumThreads(threads)
    torch.set_num_threads(threads)
    # INTER_AREA is OpenCV's one filter that does not alias.
    mode = cv2.INTER_LINEAR if filter == "plain_bilinear" else cv2.INTER_AREA
    runs: dict[str, Run] = {
        "Tachy": Stage(library, "cpu", threads, side, filter).bind({"x.pixels": frame})[0],
        "OpenCV": lambda: blob(cv2.resize(frame, (side, side), interpolation=mode)),
        "OpenCV, resize alone": lambda: cv2.resize(frame, (side, side), interpolation=mode),
    }
    if filter != "plain_bilinear":
        runs["Pillow, resize alone"] = lambda: pillow(frame, side, filter)
        runs["torchvision"] = lambda: torchvision(frame, [side, side], side, filter)
    times = median_ms(runs, rounds)
    cells = (
        f"{name} {ms:.2f} ms" + (f" ({ms / times['Tachy']:.1f}x)" * (name != "Tachy")) for name, ms in times.items()
    )
    return f"{side:4} {filter:15}{threads} threads: {'; '.join(cells)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--devices", nargs="+", default=["cpu"], help="those to check")
    parser.add_argument("--threads", nargs="*", type=int, default=[1, 2], help="with none, nothing is timed")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    frame = make_frame()
    verdicts = [check(args.library, frame, device) for device in args.devices]
    for threads in args.threads:
        for side in (224, 640):
            for filter in ("bilinear", "bicubic", "plain_bilinear"):
                print(race(args.library, frame, side, filter, threads, args.rounds), flush=True)
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
