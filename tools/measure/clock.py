"""Times several runtimes in turn, so that a change in the machine's speed hits them all."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Mapping

Run = Callable[[], object]

# Runtimes keep their threads spinning after a call, which would slow the next one down.
SETTLE_SECONDS = 0.12
TURN_SECONDS = 0.15


def timed(run: Run) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def median_ms(runs: Mapping[str, Run], rounds: int) -> dict[str, float]:
    """Each turn starts with an untimed call, which wakes the runtime's threads and fills the caches."""
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            time.sleep(SETTLE_SECONDS)
            calls = max(1, round(TURN_SECONDS / timed(run)))
            times[name] += [timed(run) for _ in range(calls)]
    return {name: 1e3 * statistics.median(samples) for name, samples in times.items()}
