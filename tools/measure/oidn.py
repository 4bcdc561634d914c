"""Open Image Denoise's library, which must be installed beside this Python, and the weights inside it."""

from __future__ import annotations

import ctypes
import hashlib
import re
import sys
from ctypes import byref, c_bool, c_char_p, c_size_t, c_void_p
from pathlib import Path

import numpy as np

from .denoiser import Job

FOLDER = Path(sys.prefix) / "lib"

# The size of each archive of RenderKit/oidn-weights, and how its SHA-256 starts.
ARCHIVES = {
    "rt_alb": (1830792, "752c9a8d57884d66"),
    "rt_alb_large": (7684615, "a8efbe6eed511f41"),
    "rt_hdr": (1830792, "a097e8fe9b1ba71e"),
    "rt_hdr_alb": (1835976, "a8e4fbbd3a794e00"),
    "rt_hdr_alb_nrm": (1841160, "e586ef2ff48d7fbb"),
    "rt_hdr_alb_nrm_small": (641480, "980ea307e7825cae"),
    "rt_hdr_alb_small": (638024, "1f3839dfc949e969"),
    "rt_hdr_calb_cnrm": (1841160, "d0057057bd76c64e"),
    "rt_hdr_calb_cnrm_large": (7698439, "08130cdc4f33b7a5"),
    "rt_hdr_calb_cnrm_small": (641480, "a6c43bfdbff01bdd"),
    "rt_hdr_small": (634568, "c9171947f2bceb43"),
    "rt_ldr": (1830792, "ad35b8fe765d453a"),
    "rt_ldr_alb": (1835976, "d7402ccf5dc632bb"),
    "rt_ldr_alb_nrm": (1841160, "eae7f05c02ed49c0"),
    "rt_ldr_alb_nrm_small": (641480, "919609e048fe78fa"),
    "rt_ldr_alb_small": (638024, "1deb0b14b5236814"),
    "rt_ldr_calb_cnrm": (1841160, "165d86fe5d13de1f"),
    "rt_ldr_calb_cnrm_small": (641480, "3777cc3446e9cee4"),
    "rt_ldr_small": (634568, "d50ad6ca693ec8f2"),
    "rt_nrm": (1830792, "fb8f7f5571332b60"),
    "rt_nrm_large": (7684615, "8ac7705ec5ac3031"),
    "rtlightmap_dir": (1830792, "3fa8be25ea8ef4db"),
    "rtlightmap_hdr": (1830792, "5f9757cb6a3d6c96"),
}


def extract_weights(folder: Path) -> None:
    """The library holds each archive unchanged."""
    if all((folder / f"{name}.tza").exists() for name in ARCHIVES):
        return
    folder.mkdir(parents=True, exist_ok=True)
    library = max(FOLDER.glob("libOpenImageDenoise_core*")).read_bytes()
    starts = [match.start() for match in re.finditer(b"\xd7\x41\x02\x00", library)]
    for name, (size, digest) in ARCHIVES.items():
        candidates = (library[start : start + size] for start in starts)
        archive = next(data for data in candidates if hashlib.sha256(data).hexdigest().startswith(digest))
        (folder / f"{name}.tza").write_bytes(archive)


class Oidn:
    """A filter on the CPU, which chooses among its own weights. Calling it fills `output`."""

    def __init__(self, job: Job, threads: int = 0) -> None:
        self._api = api = ctypes.CDLL(str(FOLDER / "libOpenImageDenoise.so.2"))
        api.oidnNewDevice.restype = api.oidnNewFilter.restype = c_void_p
        self._job, self.output = job, np.zeros_like(job.main)
        self._device = c_void_p(api.oidnNewDevice(1))
        api.oidnSetDeviceInt(self._device, b"numThreads", threads)
        api.oidnCommitDevice(self._device)
        is_lightmap = "lightmap" in job.mode
        self._filter = c_void_p(api.oidnNewFilter(self._device, b"RTLightmap" if is_lightmap else b"RT"))
        for name, image in (job.images | {"output": self.output}).items():
            height, width, channels = image.shape
            sizes = map(c_size_t, (width, height, 0, 0, 0))
            api.oidnSetSharedFilterImage(self._filter, name.encode(), c_void_p(image.ctypes.data), channels, *sizes)
        flags = {"hdr": job.mode == "hdr", "srgb": job.mode == "srgb", "cleanAux": job.clean_guides}
        for name, value in ({"directional": job.mode != "lightmap"} if is_lightmap else flags).items():
            api.oidnSetFilterBool(self._filter, name.encode(), c_bool(value))
        api.oidnSetFilterInt(self._filter, b"quality", {"fast": 4, "balanced": 5, "high": 6}[job.quality])
        api.oidnCommitFilter(self._filter)

    def __del__(self) -> None:
        self._api.oidnReleaseFilter(self._filter)
        self._api.oidnReleaseDevice(self._device)

    def __call__(self) -> None:
        self._api.oidnExecuteFilter(self._filter)
        message = c_char_p()
        if self._api.oidnGetDeviceError(self._device, byref(message)):
            raise RuntimeError(f"Open Image Denoise: {message.value!r}")
