"""Compile every tuned pipeline with RADV for RDNA2 and RDNA3, with no GPU, and tabulate what comes out.

The report is Markdown. The exit status is 1 if a pipeline spills, if a matrix kernel has no WMMA, if multiply-adds are
under 70% of the vector instructions in the inner loop of a large f32 product, or if an expression keeps a loop.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHIPS = {"RDNA2": "navi21", "RDNA3": "navi31"}
# One of each kind: their pipelines do not depend on sizes.
SHAPES = [
    "gemm m=4096 n=4096 k=4096",
    "gemm m=1 ",
    "gemm m=197 n=3072 k=768 batch=1 b=packed type=f16",
    "batch=32",
    "batch=16",
    "attention heads=",
    "rows=4096",
    "rows=16384",
    "len=67108864",
]
LEAST_SHARE = 0.7
MULTIPLY_ADD = re.compile(r"v_(dual_)?(fma|fmac|fmaak|fmamk|mad|mac)(_mix)?_f32|v_dot4|v_wmma")
MEMORY = ("global_", "buffer_", "flat_", "scratch_")


@dataclass
class Mix:
    """The instructions of one loop."""

    counts: Counter[str]

    def share(self) -> float:
        return self.counts["multiply-add"] / max(self.counts["multiply-add"] + self.counts["vector"], 1)


def kind(operation: str) -> str:
    if MULTIPLY_ADD.match(operation):
        return "multiply-add"
    if operation.startswith("v_"):
        return "vector"
    if operation.startswith("ds_"):
        return "shared"
    return "memory" if operation.startswith(MEMORY) else "scalar"


def loops(assembly: str) -> list[Mix]:
    """A loop is all that lies between a label and the last branch back to it, whether or not each turn runs it."""
    labels: dict[str, int] = {}
    operations: list[str] = []
    ends: dict[int, int] = {}
    for line in assembly.splitlines():
        code = line.split(";")[0].strip()
        if code.endswith(":"):
            labels[code[:-1]] = len(operations)
        elif code:
            operations += [part.split()[0] for part in code.split(" :: ")]
            if "branch" in code.split()[0] and code.split()[-1] in labels:
                ends[labels[code.split()[-1]]] = len(operations)
    return [Mix(Counter(map(kind, operations[start:end]))) for start, end in ends.items()]


def faults(pipeline: dict[str, Any], inner: Mix | None) -> list[str]:
    name, strategy, statistics = pipeline["name"], pipeline["strategy"], pipeline["statistics"]
    is_large = name.startswith(("gemm m=4096", "conv batch=32")) and "type=" not in name and " 8x8 " in strategy
    checks = {
        "no listing": "s_endpgm" not in pipeline["assembly"],
        "spills": statistics["Spilled VGPRs"] + statistics["Spilled SGPRs"] + statistics["Scratch size"] > 0,
        "no WMMA": "matrices" in strategy and "v_wmma" not in pipeline["assembly"],
        "too few multiply-adds": is_large and (inner is None or inner.share() < LEAST_SHARE),
        "the expression has a loop": strategy.startswith("map") and inner is not None,
    }
    return [fault for fault, fails in checks.items() if fails]


def compile_all(tachy: Path, family: str, shape: str) -> Any:
    settings = {"RADV_FORCE_FAMILY": family, "MESA_SHADER_CACHE_DISABLE": "true", "TACHY_VULKAN_VALIDATE": "0"}
    command = [str(tachy), "kernels", "--pipelines", "--json", "--filter", shape]
    done = subprocess.run(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(2)
    return json.loads(done.stdout)


def report(tachy: Path, chip: str, shapes: list[str]) -> int:
    """Gives the number of pipelines that fail."""
    results = [compile_all(tachy, CHIPS[chip], shape) for shape in shapes]
    pipelines = [pipeline for result in results for pipeline in result["pipelines"]]
    print(f"\n## {chip}: {results[0]['device']['name']}, {results[0]['device']['driver']}\n")
    columns = ["kernel", "strategy", "VGPRs", "spilled", "shared bytes", "waves a SIMD", "multiply-adds"]
    columns += ["other vector", "shared", "memory", "scalar", "share", "faults"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    failed = 0
    for pipeline in pipelines:
        # A whole round of it, fetches included: the longest of the loops with the most multiply-adds.
        inner = max(loops(pipeline["assembly"]), key=lambda it: (it.counts["multiply-add"], -it.share()), default=None)
        statistics, found = pipeline["statistics"], faults(pipeline, inner)
        cells = [pipeline["name"], pipeline["strategy"].removesuffix(" parts=1")]
        cells += [f"{statistics[key]:.0f}" for key in ("VGPRs", "Spilled VGPRs", "LDS size", "Subgroups per SIMD")]
        kinds = ("multiply-add", "vector", "shared", "memory", "scalar")
        cells += [*(str(inner.counts[key]) for key in kinds), f"{inner.share():.0%}"] if inner else ["-"] * 6
        print(f"| {' | '.join(cells)} | {', '.join(found)} |")
        failed += bool(found)
    if chip == "RDNA3" and shapes == SHAPES and not any("matrices" in it["strategy"] for it in pipelines):
        print("\nNo pipeline uses the matrix units. This RADV may be too old.")
        failed += 1
    print(f"\n{len(pipelines)} pipelines, {failed} with faults")
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/shader-report", description=__doc__)
    parser.add_argument("--tachy", type=Path, required=True, help="the command (default: a fresh debug build)")
    parser.add_argument("--chips", nargs="*", choices=CHIPS, default=list(CHIPS))
    parser.add_argument("--shapes", nargs="*", default=SHAPES, help="parts of names from `tachy kernels --time`")
    args = parser.parse_args()
    return 1 if sum(report(args.tachy, chip, args.shapes) for chip in args.chips) else 0


if __name__ == "__main__":
    sys.exit(main())
