"""Times several runtimes in turn, so that a change in the machine's speed hits them all; and measures memory."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

Run = Callable[[], object]

# Runtimes keep their threads spinning after a call, which would slow the next one down.
SETTLE_SECONDS = 0.12
TURN_SECONDS = 0.15


def timed(run: Run) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def median_ms(
    runs: Mapping[str, Run], rounds: int, turn_seconds: float = TURN_SECONDS, settle_seconds: float = SETTLE_SECONDS
) -> dict[str, float]:
    """Each turn starts with an untimed call, which wakes the runtime's threads and fills the caches."""
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            time.sleep(settle_seconds)
            calls = max(1, round(turn_seconds / timed(run)))
            times[name] += [timed(run) for _ in range(calls)]
    return {name: 1e3 * statistics.median(samples) for name, samples in times.items()}


def resident_mb(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def peak_mb(run: Run) -> float:
    """The most that the process's resident memory grows by meanwhile."""
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = resident_mb("VmRSS")
    run()
    return resident_mb("VmHWM") - before
