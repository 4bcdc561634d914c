"""Check Tachy against ONNX Runtime on real models, then time it on the CPU beside its peers.

A speed-up is the peer's median time over Tachy's. The exit status is 1 if an output is out of tolerance.
"""

from __future__ import annotations

import argparse
import sys
from functools import partial
from pathlib import Path

import numpy as np

from . import peers, pretrained
from .clock import Run, median_ms
from .libtachy import Arrays, Model, TachyError, relative_error

TOLERANCE = 1e-4
# A peer that is further off than this computes something else, and is not timed.
PEER_TOLERANCE = 1e-2


def find(name: str, folder: Path) -> tuple[Path, list[Arrays]]:
    if name in pretrained.RECIPES:
        return pretrained.obtain(name, folder)
    with np.load(Path(name).with_suffix(".npz")) as arrays:
        return Path(name), [dict(arrays)]


def check(library: Path, path: Path, samples: list[Arrays], devices: list[str]) -> bool:
    expected = list(map(peers.onnxruntime(path, 0, samples[0]), samples))
    passed = True
    for device in devices:
        try:
            model = Model(library, path, device)
            error = max(map(relative_error, map(model.predict, samples), expected))
            verdict = f"error {error:.1e} of the largest output on {len(samples)} inputs, {model.device()}"
        except TachyError as failure:
            error, verdict = float("inf"), str(failure)
        passed &= error <= TOLERANCE
        print(f"{'ok' if error <= TOLERANCE else 'FAILED':7}{path.stem:13} {device:8}{verdict}", flush=True)
    return passed


def race(library: Path, path: Path, sample: Arrays, threads: int, args: argparse.Namespace) -> str:
    predict, outputs = Model(library, path, "cpu", threads).bind(sample)
    predict()
    runs: dict[str, Run] = {"tachy": predict}
    cells = dict.fromkeys(args.peers, "")
    for name in args.peers:
        try:
            run = partial(peers.PEERS[name](path, threads, sample), sample)
            if relative_error(run(), outputs) <= PEER_TOLERANCE:
                runs[name] = run
            cells[name] = "wrong result"
        except Exception as error:  # noqa: BLE001 - one peer that fails must not cost the others
            print(f"{name} cannot run {path.stem}: {str(error)[:200]}", file=sys.stderr)
            cells[name] = "does not run"
    times = median_ms(runs, args.rounds)
    ours = times.pop("tachy")
    cells |= {name: f"{time:.2f} ({time / ours:.2f}x)" for name, time in times.items()}
    return f"| {path.stem} | {threads} | {ours:.2f} | {' | '.join(cells.values())} |"


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/bench-models", description=__doc__)
    known = list(pretrained.RECIPES)
    usage = f"{', '.join(known)}, or an .onnx file with its inputs by name in an .npz file beside it"
    parser.add_argument("models", nargs="*", default=known, help=usage)
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--devices", nargs="*", default=["cpu", "vulkan"], help="the devices to check")
    parser.add_argument("--threads", nargs="*", type=int, default=[1, 2], help="the thread counts to time")
    parser.add_argument("--peers", nargs="*", choices=peers.PEERS, default=list(peers.PEERS))
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()

    models = [find(name, args.folder) for name in args.models]
    verdicts = [check(args.library, path, samples, args.devices) for path, samples in models]
    print(f"\nMedian ms (speed-up)\n\n| model | threads | tachy | {' | '.join(args.peers)} |")
    print("|---" * (3 + len(args.peers)) + "|")
    for path, samples in models:
        for threads in args.threads:
            print(race(args.library, path, samples[0], threads, args), flush=True)
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
