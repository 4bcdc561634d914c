"""The table of results in the manual."""

from __future__ import annotations

from collections import defaultdict

from .cases import Case
from .judge import Outcome

START, END = "<!-- The table is written by tools/conformance.py. -->\n", "<!-- End of the table. -->\n"

Results = dict[str, dict[Case, Outcome]]


def row(label: str, cases: list[Case], results: Results) -> str:
    passed = [sum(outcomes[case].verdict == "passed" for case in cases) for outcomes in results.values()]
    return f"| {label} | {len(cases):,} | " + " | ".join(f"{count:,}" for count in passed) + " |\n"


def with_table(manual: str, results: Results) -> str:
    """`results` has every case, on the CPU and then on Vulkan."""
    cases = list(results["cpu"])
    by_operator = defaultdict(list)
    for case in cases:
        if case.is_core or results["cpu"][case].verdict != "refused":
            by_operator[case.operator].append(case)
    table = "| Operator | Tests | Pass on the CPU | Pass on Vulkan |\n|---|--:|--:|--:|\n"
    table += row("**All core tests**", [case for case in cases if case.is_core], results)
    table += "".join(row(operator, own, results) for operator, own in sorted(by_operator.items()))
    return manual[: manual.index(START)] + START + table + manual[manual.index(END) :]
