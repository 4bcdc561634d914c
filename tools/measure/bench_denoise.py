"""Check the denoiser against Open Image Denoise with all of its weights, and compare their speed and memory.

A speed-up is OIDN's median time over Tachy's. The exit status is 1 if an output is out of tolerance.
"""

from __future__ import annotations

import argparse
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image

from .clock import median_ms, peak_mb
from .denoiser import Denoiser, Job
from .libtachy import Array
from .oidn import ARCHIVES, Oidn, extract_weights
from .scene import render

TOLERANCE = 1e-3
LEAST_DECIBELS = 60
# The width, the height, and whether it is tiled. A software Vulkan driver would take minutes over the larger ones.
CHECKS = [(1, 1, False), (83, 47, False), (450, 20, True)]
CPU_CHECKS = [(701, 403, False), (701, 403, True)]
SMALL, BASE, LARGE = "rt_hdr_alb_nrm_small", "rt_hdr_alb_nrm", "rt_hdr_calb_cnrm_large"
RACES = [(BASE, 1280, 720), (BASE, 1920, 1080), (BASE, 256, 256), (SMALL, 1280, 720), (LARGE, 1280, 720)]
RACES += [(BASE, 3840, 2160)]

cached_render = cache(render)


def job_for(archive: str, width: int, height: int) -> Job:
    """The images and options for which both libraries choose `archive`. A large image repeats a smaller one."""
    scene = cached_render(min(width, 480), min(height, 270))
    rows, columns = np.ix_(np.arange(height) % 270, np.arange(width) % 480)
    scene = {name: image[rows, columns] for name, image in scene.items()}
    words = {"color": "hdr|ldr", "albedo": "alb", "normal": "nrm"}
    images = {name: scene[name] for name, word in words.items() if re.search(word, archive)}
    images = images or {"color": scene["normal"]}
    mode = {"rtlightmap_hdr": "lightmap", "rtlightmap_dir": "directional_lightmap", "rt_ldr_alb": "srgb"}.get(archive)
    quality = {"small": "fast", "large": "high"}.get(archive.split("_")[-1], "balanced")
    return Job(images, mode or ("hdr" if "hdr" in archive else "ldr"), quality, "calb" in archive)


def error_of(ours: Array, theirs: Array) -> float:
    return float(np.nan_to_num(np.abs(ours - theirs) / np.maximum(np.abs(theirs), 1), nan=np.inf).max())


def check_one(args: argparse.Namespace, job: Job, device: str, tiled: bool) -> float:
    ours, theirs = Denoiser(args.library, args.weights, job, device), Oidn(job)
    if tiled:
        ours = Denoiser(args.library, args.weights, job, device, cap=ours.info.working_bytes * 9 // 10)
    ours()
    theirs()
    return error_of(ours.output, theirs.output)


def check(args: argparse.Namespace) -> bool:
    cases = [(device, *case) for device in args.devices for case in CHECKS + CPU_CHECKS * (device == "cpu")]
    headings = [f"{device} {width}x{height}{' tiled' * tiled}" for device, width, height, tiled in cases]
    print(f"\nLargest error over max(1, |value|)\n\n| archive | {' | '.join(headings)} |")
    print("|---" * (1 + len(cases)) + "|")
    worst = 0.0
    for archive in args.archives:
        errors = [check_one(args, job_for(archive, w, h), device, tiled) for device, w, h, tiled in cases]
        worst = max(worst, *errors)
        print(f"| {archive} | {' | '.join(f'{error:.1e}' for error in errors)} |", flush=True)
    print(f"\n{'ok' if worst <= TOLERANCE else 'FAILED'}: the largest is {worst:.1e}, of {TOLERANCE} allowed")
    return worst <= TOLERANCE


def half(args: argparse.Namespace) -> bool:
    print("\nf16 against f32 on Vulkan at 160x96, with values clipped to -1..1\n\n| archive | PSNR, dB |\n|---|---|")
    worst = float("inf")
    for archive in args.archives:
        job = job_for(archive, 160, 96)
        both = [Denoiser(args.library, args.weights, job, "vulkan", precision=name) for name in ("f32", "f16")]
        for denoiser in both:
            denoiser()
        exact, rounded = (denoiser.output.clip(-1, 1).astype(np.float64) for denoiser in both)
        decibels = float(np.nan_to_num(-10 * np.log10(np.mean((exact - rounded) ** 2))))
        worst = min(worst, decibels)
        print(f"| {archive} | {decibels:.1f} |", flush=True)
    return worst >= LEAST_DECIBELS


def speed(args: argparse.Namespace) -> bool:
    print("\nMedian ms\n\n| archive | size | threads | Tachy | per megapixel | OIDN | speed-up | error |")
    print("|---" * 8 + "|")
    worst = 0.0
    for archive, width, height in RACES:
        job = job_for(archive, width, height)
        for threads in args.threads if width * height <= args.megapixels * 1e6 else []:
            tachy, oidn = Denoiser(args.library, args.weights, job, "cpu", threads), Oidn(job, threads)
            ours, theirs = median_ms({"tachy": tachy, "oidn": oidn}, args.rounds).values()
            error = error_of(tachy.output, oidn.output)
            worst = max(worst, error)
            times = f"{ours:.0f} | {ours * 1e6 / (width * height):.0f} | {theirs:.0f} | {theirs / ours:.2f}x"
            print(f"| {archive} | {width}x{height} | {threads} | {times} | {error:.1e} |", flush=True)
    return worst <= TOLERANCE


def growth_mb(args: argparse.Namespace, job: Job, threads: int, is_ours: bool) -> float:
    """From before the library is loaded to the peak of a run, without the output image."""
    create = partial(Denoiser, args.library, args.weights, job, "cpu") if is_ours else partial(Oidn, job)
    return peak_mb(lambda: create(threads)()) - job.main.nbytes / 1e6


def memory(args: argparse.Namespace) -> bool:
    print("\nPeak MB at 1920x1080, the images aside\n\n| threads | Tachy | OIDN | share |\n|---|---|---|---|")
    job = job_for(BASE, 1920, 1080)
    for threads in args.threads:
        peaks = []
        for is_ours in (True, False):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                peaks.append(process.submit(growth_mb, args, job, threads, is_ours).result())
        print(f"| {threads} | {peaks[0]:.0f} | {peaks[1]:.0f} | 1/{peaks[1] / peaks[0]:.1f} |", flush=True)
    return True


def picture(args: argparse.Namespace) -> bool:
    job = Job(render(420, 264, 16), "hdr", "high", False)
    denoiser = Denoiser(args.library, args.weights, job, args.devices[0])
    denoiser()
    shown = np.concatenate([job.main, denoiser.output], 1).clip(0, 1) ** (1 / 2.2)
    Image.fromarray((255 * shown).round().astype(np.uint8)).save("denoise.jpg", quality=90, subsampling=0)
    print("Wrote denoise.jpg")
    return True


def main() -> int:
    tasks = {task.__name__: task for task in (check, half, speed, memory, picture)}
    parser = argparse.ArgumentParser(prog="tools/bench-denoise", description=__doc__)
    parser.add_argument("--only", nargs="*", choices=tasks, default=["check", "half", "speed", "memory"])
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--weights", type=Path, required=True, help="where the archives are kept")
    parser.add_argument("--archives", nargs="*", choices=ARCHIVES, default=list(ARCHIVES), metavar="NAME")
    parser.add_argument("--devices", nargs="*", default=["cpu", "vulkan"], help="the devices to check")
    parser.add_argument("--threads", nargs="*", type=int, default=[1, 2], help="the thread counts to measure")
    parser.add_argument("--megapixels", type=float, default=9, help="larger images are not timed")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    extract_weights(args.weights)
    verdicts = [tasks[name](args) for name in args.only]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
