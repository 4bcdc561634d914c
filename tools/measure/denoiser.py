"""Tachy's denoiser through ctypes."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .libtachy import TYPE_CODES, Array, Arrays, HandleOptions, TachyError

IMAGES = ("color", "albedo", "normal")
MODES = ("hdr", "ldr", "srgb", "lightmap", "directional_lightmap")
QUALITIES = ("high", "balanced", "fast")


@dataclass
class Job:
    images: Arrays
    mode: str
    quality: str
    clean_guides: bool

    @property
    def main(self) -> Array:
        return next(iter(self.images.values()))


class Format(ctypes.Structure):
    _fields_ = (("datatype", c_int), ("channels", c_size_t), ("strides", c_size_t * 2))


class Options(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("weights_path", c_char_p),
        ("weights", c_void_p),
        *((name, c_size_t) for name in ("weights_bytes", "width", "height")),
        *((name, Format) for name in (*IMAGES, "output")),
        *((name, c_int) for name in ("mode", "quality", "clean_guides")),
        ("input_scale", c_float),
        ("max_memory_bytes", c_size_t),
        ("precision", c_char_p),
    )


class Info(ctypes.Structure):
    _fields_ = tuple((name, c_size_t) for name in ("struct_size", "tile_rows", "tile_columns", "working_bytes"))


class Denoiser:
    """A handle and a filter. Calling it fills `output`."""

    def __init__(
        self,
        library: Path,
        weights: Path,
        job: Job,
        device: str,
        threads: int = 0,
        cap: int = 0,
        precision: str = "f32",
    ) -> None:
        self._api = ctypes.CDLL(str(library))
        self._api.tachy_last_error.restype = c_char_p
        self._handle, self._denoiser, self._job = c_void_p(), c_void_p(), job
        self.output, self.info = np.zeros_like(job.main), Info(ctypes.sizeof(Info))
        where = HandleOptions(ctypes.sizeof(HandleOptions), device.encode(), threads)
        options = Options(ctypes.sizeof(Options), str(weights).encode(), max_memory_bytes=cap)
        options.precision = precision.encode()
        options.height, options.width, _ = job.main.shape
        options.mode, options.quality = MODES.index(job.mode), QUALITIES.index(job.quality)
        options.clean_guides = job.clean_guides
        for name, image in job.images.items():
            setattr(options, name, Format(TYPE_CODES[image.dtype.name], image.shape[2]))
        self._check(self._api.tachy_create_handle_with_options(byref(where), byref(self._handle)))
        self._check(self._api.tachy_create_denoiser(self._handle, byref(options), byref(self._denoiser)))
        self._check(self._api.tachy_get_denoiser_info(self._denoiser, byref(self.info)))

    def _check(self, status: int) -> None:
        if status != 0:
            raise TachyError(self._api.tachy_last_error().decode())

    def __del__(self) -> None:
        self._api.tachy_destroy_denoiser(self._denoiser)
        self._api.tachy_destroy_handle(self._handle)

    def __call__(self) -> None:
        images = [*map(self._job.images.get, IMAGES), self.output]
        pointers = (None if image is None else c_void_p(image.ctypes.data) for image in images)
        self._check(self._api.tachy_denoise(self._denoiser, *pointers, None, None))

    def on_device(self) -> Callable[[], None]:
        """A call that works on copies of the images in the device's memory, which last as long as the process."""
        pointers = []
        for image in [*map(self._job.images.get, IMAGES), self.output]:
            pointers.append(pointer := c_void_p())
            if image is not None:
                size = c_size_t(image.nbytes)
                self._check(self._api.tachy_malloc(self._handle, byref(pointer), size))
                self._check(self._api.tachy_memcpy(self._handle, pointer, c_void_p(image.ctypes.data), size))
        return lambda: self._check(self._api.tachy_denoise(self._denoiser, *pointers, None, None))
