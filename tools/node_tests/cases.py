"""The cases that the `onnx` package generates, kept in a folder that is never committed."""

from __future__ import annotations

import json
import re
import shutil
import warnings
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from measure.libtachy import Array
from onnx import TensorProto, numpy_helper

TYPE_NAMES = "BOOL INT8 UINT8 INT16 UINT16 INT32 UINT32 INT64 UINT64 FLOAT16 FLOAT DOUBLE"
CORE_TYPES = {TensorProto.DataType.Value(name) for name in TYPE_NAMES.split()}
RANDOM = re.compile("Random|Bernoulli|Multinomial")
NOT_ON_TENSORS = re.compile("Sequence(?!$)|(From|To)Sequence|Optional|String|Regex|TfIdf|ImageDecoder")


@dataclass(frozen=True)
class Case:
    name: str
    operator: str
    # Only the default domain and tensors of the core types, with no sequence, optional, text or random operator.
    is_core: bool
    # Its expected values are one draw of NumPy's generator, so only its types and shapes are compared.
    is_random: bool
    rtol: float
    atol: float

    def tensors(self, folder: Path, kind: str) -> dict[str, Array]:
        paths = sorted((folder / self.name).glob(f"{kind}_*.pb"))
        return {tensor.name: numpy_helper.to_array(tensor) for tensor in map(onnx.load_tensor, paths)}


def all_nodes(graph: Any) -> Iterator[Any]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from all_nodes(attribute.g)


def describe(test: Any, operators: dict[str, str]) -> Case:
    graph = test.model.graph
    nodes = list(all_nodes(graph))
    is_random = any(RANDOM.search(node.op_type) for node in nodes) or "training_dropout" in test.name
    is_core = (
        not is_random
        and all(node.domain in ("", "ai.onnx") and not NOT_ON_TENSORS.search(node.op_type) for node in nodes)
        and all(port.type.tensor_type.elem_type in CORE_TYPES for port in [*graph.input, *graph.output])
    )
    # A test of a function's body counts for the function.
    operator = operators.get(test.name.split("_expanded")[0], operators[test.name])
    return Case(test.name, operator, is_core, is_random, test.rtol, test.atol)


def save(test: Any, folder: Path) -> None:
    folder.mkdir(parents=True)
    onnx.save(test.model, folder / "model.onnx")
    graph = test.model.graph
    for kind, ports, values in zip(("input", "output"), (graph.input, graph.output), test.data_sets[0], strict=True):
        for index, (port, value) in enumerate(zip(ports, values, strict=False)):
            if port.type.HasField("tensor_type"):
                tensor = value if isinstance(value, TensorProto) else numpy_helper.from_array(np.asarray(value))
                tensor.name = port.name
                onnx.save_tensor(tensor, folder / f"{kind}_{index:02}.pb")


def load(folder: Path) -> list[Case]:
    """Generates the cases if `folder` does not hold those of the installed package."""
    index = folder / f"onnx-{onnx.__version__}.json"
    if not index.exists():
        from onnx.backend.test.loader import load_model_tests

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tests: dict[str, Any] = {test.name: test for test in load_model_tests(kind="node")}
        shutil.rmtree(folder, ignore_errors=True)
        for name, test in tests.items():
            save(test, folder / name)
        operators = {name: test.model.graph.node[-1].op_type for name, test in tests.items()}
        index.write_text(json.dumps([asdict(describe(tests[name], operators)) for name in sorted(tests)]))
    return [Case(**fields) for fields in json.loads(index.read_text())]
