"""PyTorch modules as ONNX files."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
import torch.onnx.utils

from .libtachy import Arrays

# For each input, the names of the axes whose sizes may change.
FreeAxes = Mapping[str, Mapping[int, str]]


class Calling(torch.nn.Module):
    """Stands for `call(model, *inputs)`."""

    def __init__(self, model: torch.nn.Module, call: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.call = model, call

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.call(self.model, *inputs)


def do_without_onnx() -> None:
    """PyTorch writes the file itself, and imports `onnx` only to add custom functions, of which we have none."""
    for name, module in list(sys.modules.items()):
        if name.startswith("torch.onnx") and "_add_onnxscript_fn" in vars(module):
            vars(module)["_add_onnxscript_fn"] = lambda model_bytes, _opsets: model_bytes


def export(
    module: torch.nn.Module,
    inputs: Arrays,
    path: Path,
    free: FreeAxes | None = None,
    dynamo: bool = False,
    outputs: Sequence[str] | None = None,
) -> None:
    """Exports in f32, by tracing or with `dynamo`, which takes a `Calling`. The file appears only when complete."""
    if dynamo:
        shapes = tuple(dict((free or {}).get(name, {})) for name in inputs)
        options: dict[str, Any] = {"dynamic_shapes": (shapes,), "external_data": False, "verbose": False}
    else:
        do_without_onnx()
        options = {"dynamic_axes": free, "opset_version": 17}
    unfinished = path.with_suffix(".part")
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.float().eval(),
            tuple(torch.from_numpy(value) for value in inputs.values()),
            str(unfinished),
            input_names=list(inputs),
            output_names=outputs,
            dynamo=dynamo,
            **options,
        )
    unfinished.rename(path)
