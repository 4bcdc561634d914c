"""Time each family of operators alone, and three small networks, beside ONNX Runtime on the CPU.

The table has Tachy's speed over the peer's at a small, an odd and a large size, with Tachy's microseconds. Both write
to outputs that are bound in advance where sizes allow it. The exit status is 1 if a result differs.
"""

from __future__ import annotations

import argparse
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper, parser

from .clock import SETTLE_SECONDS, Run, median_ms
from .libtachy import Arrays, Model, TachyError, relative_error
from .peers import onnxruntime_session

OPSET, TOLERANCE = 23, 1e-3
TENSOR = re.compile(r"(\w+)(=?)\[(.*)\](?::(\w+)<(\w+))?")


def build(sizes: dict[str, int], tensors: str, nodes: str, path: Path) -> Arrays:
    """Writes the model, and gives its inputs."""
    rng, arrays = np.random.default_rng(0), {}
    for name, is_literal, listed, dtype, bound in (TENSOR.findall(text)[0] for text in tensors.split()):
        numbers = [float(word) if "." in word else int(sizes.get(word, word)) for word in listed.split(",")]
        dims = [int(number) for number in numbers]
        if is_literal:
            arrays[name] = np.array(numbers, np.float32 if "." in listed else np.int64)
        elif dtype:
            arrays[name] = rng.integers(0, int(sizes.get(bound, bound)), dims).astype(dtype)
        else:
            arrays[name] = rng.standard_normal(dims, np.float32) / (max(dims) ** 0.5 if name.isupper() else 1)
    inputs = {name: array for name, array in arrays.items() if name.islower()}
    parsed = [parser.parse_node(text) for text in nodes.format(**sizes).split(";")]
    graph = helper.make_graph(
        parsed,
        "operator",
        [
            helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
            for n, a in inputs.items()
        ],
        [helper.make_empty_tensor_value_info(name) for node in parsed for name in node.output if name[0] == "y"],
        [numpy_helper.from_array(array, name) for name, array in arrays.items() if name.isupper()],
    )
    # The peer lacks the newest version of one operator.
    opset = helper.make_opsetid("", 21 if "RoiAlign" in nodes else OPSET)
    onnx.save(helper.make_model(graph, opset_imports=[opset], ir_version=11), path)
    return inputs


def race(library: Path, path: Path, inputs: Arrays, threads: int, rounds: int) -> tuple[float, float]:
    """The ratio, which is zero for a wrong result, and Tachy's microseconds."""
    model, session = Model(library, path, "cpu", threads), onnxruntime_session(path, threads)
    expected, binding = session.run(None, inputs), session.io_binding()
    if relative_error(model.predict(inputs), expected) > TOLERANCE:
        return 0, 0
    for name, array in inputs.items():
        binding.bind_cpu_input(name, array)
    for port, array in zip(session.get_outputs(), expected, strict=True):
        binding.bind_output(port.name, "cpu", 0, array.dtype, array.shape, array.ctypes.data)
    runs: dict[str, Run] = {"peer": partial(session.run_with_iobinding, binding)}
    try:
        runs["tachy"] = model.bind(inputs)[0]
    except TachyError:  # the outputs' sizes depend on the values
        runs = {"peer": partial(session.run, None, inputs), "tachy": partial(model.predict, inputs)}
    times = median_ms(runs, rounds, turn_seconds=0.005, settle_seconds=SETTLE_SECONDS / 2 * (threads > 1))
    return times["peer"] / times["tachy"], 1e3 * times["tachy"]


def rows(pattern: str) -> Iterator[tuple[str, list[dict[str, int]], str, str]]:
    for line in Path(__file__).with_name("operators.txt").read_text().splitlines():
        if not line.startswith("#"):
            name, sizes, tensors, nodes = line.split(" | ")
            letters, values = sizes.split("=")
            choices = [dict(zip(letters.split(), map(int, one.split()), strict=True)) for one in values.split(",")]
            if re.search(pattern, name):
                yield name, choices, tensors, nodes


def main() -> int:
    flags = argparse.ArgumentParser(prog="tools/bench-operators", description=__doc__)
    flags.add_argument("pattern", nargs="?", default="", help="only rows whose name matches this expression")
    flags.add_argument("--library", type=Path, required=True)
    flags.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    flags.add_argument("--keep", type=Path, help="a folder in which to leave the models, for profiling")
    flags.add_argument("--threads", nargs="*", type=int, default=[1, 2])
    flags.add_argument("--rounds", type=int, default=3)
    args = flags.parse_args()

    ratios = []
    print("| operator | threads | small | odd | large |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for threads in args.threads:
            for name, choices, tensors, nodes in rows(args.pattern):
                cells = []
                for index, sizes in enumerate(choices):
                    path = (args.keep or Path(scratch)) / f"{'-'.join(re.findall('[A-Za-z0-9]+', name))}-{index}.onnx"
                    ratio, time = race(args.library, path, build(sizes, tensors, nodes, path), threads, args.rounds)
                    ratios.append(ratio)
                    cells.append(f"{ratio:.2f} ({time:.1f})" if ratio else "WRONG")
                print(f"| {name} | {threads} | {' | '.join(cells)} |", flush=True)
    if all(ratios):
        slow = sum(ratio < 0.7 for ratio in ratios)
        print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}; {slow} of {len(ratios)} are under 0.7")
    return 0 if all(ratios) else 1


if __name__ == "__main__":
    sys.exit(main())
