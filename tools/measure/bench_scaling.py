"""Check how the command's costs grow, and how many threads a model's steps can keep busy.

The first table times whole commands, files included, on a job and on one ten times as large. The second gives the best
speed-up that a model's tasks allow: each step's time on one thread, over the threads that get a part of it. That needs
no more cores than the machine has, and says nothing of memory or of waiting.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

from .bench_models import MODELS
from .bench_operators import build
from .check_models import find, model_parser
from .clock import timed
from .pretrained import noise

THREADS = [4, 8, 16, 32, 64]
Words = list[str | Path]


def call(tachy: Path, words: Words, log: str = "0") -> subprocess.CompletedProcess[str]:
    settings = os.environ | {"TACHY_DEVICE": "cpu", "TACHY_LAYER": log}
    return subprocess.run([tachy, *words], check=True, capture_output=True, text=True, env=settings)


def network(folder: Path, batch: int, side: int) -> Words:
    layers = "a = Conv<pads=[1,1,1,1]>(x, U); b = Relu(a); c = Conv<pads=[1,1,1,1]>(b, V); d = Relu(c); y = Conv(d, W)"
    tensors = "x[n,3,s,s] U[32,3,3,3] V[32,32,3,3] W[3,32,1,1]"
    np.save(folder / "x.npy", build({"n": batch, "s": side}, tensors, layers, folder / "model.onnx")["x"])
    return ["run", folder / "model.onnx", "-i", folder / "x.npy", "-o", folder / "y.npz"]


def chain(folder: Path, length: int) -> Words:
    kinds = ["Softmax", "Tanh", "Transpose", "Neg"]
    nodes = [helper.make_node(kinds[at % 4], [f"t{at}"], [f"t{at + 1}"]) for at in range(length)]
    first, last = (helper.make_tensor_value_info(f"t{at}", onnx.TensorProto.FLOAT, [8, 8]) for at in (0, length))
    graph = helper.make_graph(nodes, "chain", [first], [last])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)]), folder / "model.onnx")
    np.save(folder / "x.npy", noise(8, 8))
    return ["run", folder / "model.onnx", "-i", folder / "x.npy", "-o", folder / "y.npz"]


def render(folder: Path, side: int, weights: Path) -> Words:
    (folder / "in.pfm").write_bytes(f"PF\n{side} {side}\n-1.0\n".encode() + np.abs(noise(side, side, 3)).tobytes())
    return ["denoise", "--hdr", folder / "in.pfm", "--weights", weights, "-o", folder / "out.exr"]


def jobs(folder: Path, weights: Path) -> Iterator[tuple[str, list[Callable[[], Words]]]]:
    yield "batch 8 to 80", [partial(network, folder, batch, 128) for batch in (8, 80)]
    yield "0.25 to 2.5 megapixels", [partial(network, folder, 1, side) for side in (500, 1581)]
    yield "10,000 to 100,000 nodes", [partial(chain, folder, length) for length in (10_000, 100_000)]
    if weights.exists():
        yield "0.8 to 8 megapixels", [partial(render, folder, side, weights) for side in (900, 2846)]


def commands(words: Words, trace: Path) -> dict[str, Words]:
    if words[0] != "run":
        return {str(words[0]): words}
    return {
        "run": words,
        "run --trace": [*words, "--trace", trace],
        "trace compare": ["trace", "compare", trace, trace],
    }


def growth(tachy: Path, weights: Path) -> None:
    print("| job | command | ms | ms at ten times | ratio |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, sizes in jobs(Path(scratch), weights):
            times: dict[str, list[float]] = {}
            for make in sizes:
                for command, words in commands(make(), Path(scratch) / "a.trace").items():
                    times.setdefault(command, []).append(
                        1e3 * min(timed(partial(call, tachy, words)) for _ in range(2))
                    )
            for command, (small, large) in times.items():
                print(f"| {name} | {command} | {small:.0f} | {large:.0f} | {large / small:.1f} |", flush=True)


def spread(tachy: Path, path: Path, inputs: Path) -> str:
    given: Words = [path, "-i", inputs, "--threads"]
    steps = json.loads(call(tachy, ["bench", *given, "1", "--profile", "--json", "--runs", "3"]).stdout)["steps"]
    cells = []
    for threads in THREADS:
        log = call(tachy, ["run", *given, str(threads)], log="8").stderr
        busy = [int(count) for count in re.findall(r"threads=size\((\d+)\)", log)]
        shared = sum(step["median_ms"] / count for step, count in zip(steps, busy, strict=True))
        cells.append(f"{sum(step['median_ms'] for step in steps) / shared:.1f}")
    return f"| {path.stem} | {' | '.join(cells)} |"


def main() -> int:
    args = model_parser("tools/bench-scaling", __doc__, MODELS).parse_args()
    tachy = args.library.with_name("tachy")
    growth(tachy, args.folder / "oidn")
    print(f"\n| model | {' | '.join(f'{count} threads' for count in THREADS)} |\n|---{'|--:' * len(THREADS)}|")
    with tempfile.TemporaryDirectory() as scratch:
        for path, samples in (find(name, args.folder) for name in args.models):
            np.savez(Path(scratch) / "inputs.npz", allow_pickle=False, **samples[0])
            print(spread(tachy, path, Path(scratch) / "inputs.npz"), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
