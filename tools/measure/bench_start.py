"""Measure the time from no handle to the first result, and the peak memory, beside ONNX Runtime on the CPU.

Each figure is the median of several new processes, in which the library is already loaded and the file already cached.
"""

from __future__ import annotations

import ctypes
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from . import peers
from .bench_models import MODELS
from .check_models import find, model_parser
from .clock import peak_mb
from .libtachy import Arrays, Model


def start(library: Path | None, path: Path, sample: Arrays, threads: int) -> tuple[float, float]:
    """Milliseconds and megabytes. Without a library it is the peer's turn."""
    if library:
        ctypes.CDLL(str(library))
    else:
        peers.onnxruntime_module()
    milliseconds = []

    def work() -> None:
        started = time.perf_counter()
        predict = Model(library, path, "cpu", threads).predict if library else peers.onnxruntime(path, threads, sample)
        predict(sample)
        milliseconds.append(1e3 * (time.perf_counter() - started))
        predict(sample)

    peak = peak_mb(work)
    return milliseconds[0], peak


def main() -> int:
    parser = model_parser("tools/bench-start", __doc__, MODELS)
    parser.add_argument("--threads", nargs="*", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    print("| model | threads | Tachy, ms | ONNX Runtime | Tachy, MB | ONNX Runtime |\n|---|--:|--:|--:|--:|--:|")
    for threads in args.threads:
        speeds, shares = [], []
        for path, samples in (find(name, args.folder) for name in args.models):
            figures: dict[Path | None, list[tuple[float, float]]] = {args.library: [], None: []}
            for library in [*figures] * args.rounds:
                with ProcessPoolExecutor(1, get_context("spawn")) as process:
                    figures[library].append(process.submit(start, library, path, samples[0], threads).result())
            ours, theirs = ([statistics.median(column) for column in zip(*f, strict=True)] for f in figures.values())
            speeds.append(theirs[0] / ours[0])
            shares.append(ours[1] / theirs[1])
            times = f"{ours[0]:.0f} | {theirs[0]:.0f} ({speeds[-1]:.2f}x)"
            print(f"| {path.stem} | {threads} | {times} | {ours[1]:.0f} ({shares[-1]:.2f}x) | {theirs[1]:.0f} |")
        speed, share = map(statistics.geometric_mean, (speeds, shares))
        print(f"| geometric mean | {threads} | | {speed:.2f}x | {share:.2f}x | |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
