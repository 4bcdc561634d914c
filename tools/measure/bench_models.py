"""Check Tachy against ONNX Runtime on real models, then time it on the CPU beside its peers.

A speed-up is the peer's median time over Tachy's. The exit status is 1 if an output is out of tolerance.
"""

from __future__ import annotations

import argparse
import sys
from functools import partial
from pathlib import Path

from . import chart, peers, pretrained
from .check_models import check, find, model_parser
from .clock import Run, median_ms
from .libtachy import Arrays, Model, relative_error

MODELS = ["resnet18", "resnet50", "mobilenetv2", "minilm", "vit-base"]


def race(library: Path, path: Path, sample: Arrays, threads: int, args: argparse.Namespace) -> dict[str, float]:
    """Prints a row, and gives the speed-up over each peer that runs the model."""
    predict, outputs = Model(library, path, "cpu", threads).bind(sample)
    predict()
    runs: dict[str, Run] = {"tachy": predict}
    cells = dict.fromkeys(args.peers, "")
    for name in args.peers:
        try:
            run = partial(peers.PEERS[name](path, threads, sample), sample)
            if relative_error(run(), outputs) <= args.peer_tolerance:
                runs[name] = run
            cells[name] = "wrong result"
        except Exception as error:  # noqa: BLE001 - one peer that fails must not cost the others
            print(f"{name} cannot run {path.stem}: {str(error)[:200]}", file=sys.stderr)
            cells[name] = "does not run"
    times = median_ms(runs, args.rounds)
    ours = times.pop("tachy")
    cells |= {name: f"{time:.2f} ({time / ours:.2f}x)" for name, time in times.items()}
    print(f"| {path.stem} | {threads} | {ours:.2f} | {' | '.join(cells.values())} |", flush=True)
    return {name: time / ours for name, time in times.items()}


def main() -> int:
    parser = model_parser("tools/bench-models", __doc__, MODELS)
    parser.add_argument("--threads", nargs="*", type=int, default=[1, 2], help="the thread counts to time")
    parser.add_argument("--peers", nargs="*", choices=peers.PEERS, default=list(peers.PEERS))
    parser.add_argument("--rounds", type=int, default=7)
    far = "a peer that is further off than this computes something else, and is not timed; quantised models need more"
    parser.add_argument("--peer-tolerance", type=float, default=1e-2, help=far)
    parser.add_argument("--other-sizes", action="store_true", help="time batches and other input sizes instead")
    parser.add_argument("--chart", type=Path, help="also draw the speed-ups in this SVG or PNG file")
    args = parser.parse_args()

    models = [find(name, args.folder) for name in (pretrained.OTHER_SIZES if args.other_sizes else args.models)]
    verdicts = [check(args.library, path, samples, args.devices) for path, samples in models]
    print(f"\nMedian ms (speed-up)\n\n| model | threads | tachy | {' | '.join(args.peers)} |")
    print("|---" * (3 + len(args.peers)) + "|")
    speed_ups: dict[int, dict[str, dict[str, float]]] = {threads: {} for threads in args.threads}
    for path, samples in models:
        for threads in args.threads:
            speed_ups[threads][path.stem] = race(args.library, path, samples[0], threads, args)
    if args.chart:
        chart.draw(speed_ups, args.chart)
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
