"""One 1080p frame through Tachy's denoiser and through Open Image Denoise, with the images on each one's device."""

from __future__ import annotations

import ctypes
from ctypes import byref, c_bool, c_char_p, c_size_t, c_void_p
from pathlib import Path

import numpy as np

from .clock import Run
from .denoiser import Job
from .libtachy import Array, TachyError

DEVICE_TYPES = {"cpu": 1, "cuda": 3}


def frame(width: int, height: int) -> Job:
    """The time does not depend on what the images show."""
    rng = np.random.default_rng(1)
    images = {name: rng.random((height, width, 3), np.float32) for name in ("color", "albedo", "normal")}
    return Job(images, "hdr", "balanced", False)


def oidn(library: Path, device_type: str, job: Job) -> Run:
    """A call that filters and waits."""
    api = ctypes.CDLL(str(library))
    api.oidnNewDevice.restype = api.oidnNewFilter.restype = api.oidnNewBuffer.restype = c_void_p
    device = c_void_p(api.oidnNewDevice(DEVICE_TYPES[device_type]))

    def check() -> None:
        message = c_char_p()
        if api.oidnGetDeviceError(device, byref(message)):
            raise TachyError(f"OIDN: {(message.value or b'').decode()}")

    check()
    api.oidnCommitDevice(device)
    check()
    network = c_void_p(api.oidnNewFilter(device, b"RT"))
    images: dict[str, Array] = job.images | {"output": job.main}
    for name, image in images.items():
        buffer, (height, width, channels) = c_void_p(api.oidnNewBuffer(device, c_size_t(image.nbytes))), image.shape
        api.oidnWriteBuffer(buffer, c_size_t(0), c_size_t(image.nbytes), c_void_p(image.ctypes.data))
        api.oidnSetFilterImage(network, name.encode(), buffer, channels, *map(c_size_t, (width, height, 0, 0, 0)))
    api.oidnSetFilterBool(network, b"hdr", c_bool(True))
    api.oidnCommitFilter(network)
    check()

    def run() -> None:
        api.oidnExecuteFilter(network)
        check()

    return run
