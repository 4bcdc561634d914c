"""PyTorch modules as ONNX files."""

from __future__ import annotations

import sys
import warnings
from pathlib import Path

import torch
import torch.onnx.utils

from .libtachy import Arrays


def do_without_onnx() -> None:
    """PyTorch writes the file itself, and imports `onnx` only to add custom functions, of which we have none."""
    for name, module in list(sys.modules.items()):
        if name.startswith("torch.onnx") and "_add_onnxscript_fn" in vars(module):
            vars(module)["_add_onnxscript_fn"] = lambda model_bytes, _opsets: model_bytes


def export(module: torch.nn.Module, inputs: Arrays, path: Path) -> None:
    """Traces the module at these shapes, in f32. The file appears only when it is complete."""
    do_without_onnx()
    unfinished = path.with_suffix(".part")
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.float().eval(),
            tuple(torch.from_numpy(value) for value in inputs.values()),
            str(unfinished),
            input_names=list(inputs),
            opset_version=17,
            dynamo=False,
        )
    unfinished.rename(path)
