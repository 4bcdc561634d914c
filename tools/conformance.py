#!/usr/bin/env python3
"""Runs ONNX's node tests through the C API. It needs the packages numpy and onnx.

It fails if a test misses that tools/node_tests/misses.txt does not excuse, or passes although it is excused.
A full run also checks the table in docs/operators.md.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from node_tests.cases import Case, load
from node_tests.judge import Outcome, judge
from node_tests.table import with_table

ROOT = Path(__file__).resolve().parent.parent
DEVICES = ["cpu", "vulkan"]


def excused(device: str) -> list[str]:
    lines = (ROOT / "tools/node_tests/misses.txt").read_text().splitlines()
    entries = [line.split(maxsplit=2) for line in lines if line and not line.startswith("#")]
    return [pattern for pattern, devices, _ in entries if device.split(":")[0] in devices.split(",")]


def surprise(case: Case, outcome: Outcome, patterns: list[str]) -> str | None:
    if any(fnmatchcase(case.name, pattern) for pattern in patterns):
        return "passed, but is listed as a miss" if outcome.verdict == "passed" else None
    if outcome.verdict == "passed" or (outcome.verdict == "refused" and not case.is_core):
        return None
    return f"{outcome.verdict}: {outcome.detail[:300]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", help="only tests whose name or operator matches this expression")
    parser.add_argument("--device", action="append", help="default: cpu and vulkan")
    parser.add_argument("--library", type=Path, default=ROOT / "target/debug/libtachy.so")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes run tests")
    parser.add_argument("--refusals", action="store_true", help="also show the refusals of tests outside the core")
    parser.add_argument("--update", action="store_true", help="write the table, after a full run")
    args = parser.parse_args()

    folder = ROOT / ".tools/onnx-node-tests"
    cases = [case for case in load(folder) if re.search(args.pattern or "", f"{case.name} {case.operator}")]
    if not cases:
        parser.error("no test matches")
    results, is_fine = {}, True
    for device in args.device or DEVICES:
        run = partial(judge, library=args.library.resolve(), folder=folder, device=device)
        with ProcessPoolExecutor(args.jobs) as pool:
            outcomes = results[device] = dict(zip(cases, pool.map(run, cases, chunksize=8), strict=True))
        patterns = excused(device)
        for case, outcome in outcomes.items():
            if message := surprise(case, outcome, patterns):
                print(f"{device} {case.name} {message}")
                is_fine = False
            elif args.refusals and outcome.verdict == "refused":
                print(f"{device} {case.name} refused: {outcome.detail[:300]}")
        for label, is_core in (("core", True), ("other", False)):
            counts = Counter(outcome.verdict for case, outcome in outcomes.items() if case.is_core == is_core)
            print(f"{device}, {counts.total()} {label} tests:", ", ".join(f"{n} {v}" for v, n in counts.most_common()))

    if args.pattern is None and args.device is None:
        manual = ROOT / "docs/operators.md"
        text = with_table(manual.read_text(), results)
        if args.update:
            manual.write_text(text)
        elif text != manual.read_text():
            print("The table in docs/operators.md differs from this run. If nothing got worse, use --update.")
            is_fine = False
    return 0 if is_fine else 1


if __name__ == "__main__":
    sys.exit(main())
