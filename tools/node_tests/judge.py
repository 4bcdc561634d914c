"""Runs one case and says how it went."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measure.libtachy import Array, Model, TachyError

from .cases import Case

NOT_IMPLEMENTED = 2


@dataclass(frozen=True)
class Outcome:
    # One of passed, refused, failed and wrong.
    verdict: str
    detail: str = ""


def difference(found: Array, expected: Array, case: Case) -> str | None:
    """By the rules of ONNX's own runner, but integers must be exact."""
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        return f"is {found.dtype}{list(found.shape)}, not {expected.dtype}{list(expected.shape)}"
    if case.is_random:
        return None
    if found.dtype.kind in "biu":
        right = found == expected
    else:
        rtol = max(case.rtol, 2**-6) if found.dtype.name == "bfloat16" else case.rtol
        right = np.isclose(found.astype(np.float64), expected.astype(np.float64), rtol, case.atol, equal_nan=True)
    if right.all():
        return None
    first = int(np.argmin(right))
    return f"differs in {(~right).sum()} of {right.size}; [{first}] is {found.flat[first]}, not {expected.flat[first]}"


@functools.cache
def keep_open(library: Path, folder: Path, device: str) -> Model:
    """While one handle lives, the others share its device and pipelines."""
    return Model(library, folder / "test_identity/model.onnx", device, threads=2)


def judge(case: Case, library: Path, folder: Path, device: str) -> Outcome:
    keep_open(library, folder, device)
    try:
        model = Model(library, folder / case.name / "model.onnx", device, threads=2)
        outputs = model.predict(case.tensors(folder, "input"))
    except TachyError as error:
        return Outcome("refused" if error.status == NOT_IMPLEMENTED else "failed", " ".join(str(error).split()))
    for found, (name, expected) in zip(outputs, case.tensors(folder, "output").items(), strict=True):
        if detail := difference(found, expected, case):
            return Outcome("wrong", f"{name} {detail}")
    return Outcome("passed")
