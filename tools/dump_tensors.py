#!/usr/bin/env python3
"""Saves every intermediate tensor of one run in ONNX Runtime or PyTorch, for `tachy trace compare`.

    dump_tensors.py model.onnx inputs.npz reference.npz    needs numpy, onnx and onnxruntime
    dump_tensors.py model.pt2 inputs.npz reference.npz     needs numpy and torch; the file is from torch.export.save

Inputs are found by name. A model with one input also takes an .npy file.
"""

import argparse
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Save = Callable[[str, Any], None]


def read_inputs(path: Path, names: list[str]) -> dict[str, Any]:
    stored = np.load(path)
    arrays = {names[0]: stored} if isinstance(stored, np.ndarray) and names else stored
    if missing := [name for name in names if name not in arrays]:
        raise SystemExit(f"{path} lacks the inputs {missing}")
    return {name: arrays[name] for name in names}


def run_onnx(path: Path, inputs: Path, save: Save) -> None:
    import onnx
    import onnxruntime

    model = onnx.load(path, load_external_data=False)
    names = [name for node in model.graph.node if node.op_type != "Constant" for name in node.output if name]
    declared = {output.name for output in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names if name not in declared)

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(path.resolve().parent))
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    feed = read_inputs(inputs, [port.name for port in session.get_inputs()])
    for name, value in [*feed.items(), *zip(names, session.run(names, feed), strict=True)]:
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            save(name, value)


def run_torch(path: Path, inputs: Path, save: Save) -> None:
    """Tensors get their nodes' names, which `torch.onnx.export(dynamo=True)` keeps."""
    import torch

    class Recorder(torch.fx.Interpreter):
        def run_node(self, node: Any) -> Any:
            value = super().run_node(node)
            if isinstance(value, torch.Tensor) and node.op != "get_attr":
                save(node.name, (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True))
            return value

    program = torch.export.load(path)
    feed = read_inputs(inputs, [name for name in program.graph_signature.user_inputs if isinstance(name, str)])
    values = [torch.from_numpy(feed[name]) if name in feed else name for name in program.graph_signature.user_inputs]
    with torch.no_grad():
        Recorder(program.module()).run(*values, enable_io_processing=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for argument in ["model", "inputs", "output"]:
        parser.add_argument(argument, type=Path)
    args = parser.parse_args()
    if args.output.suffix != ".npz" or args.output.resolve() == args.inputs.resolve():
        parser.error("the output must be an .npz file other than the inputs")

    # The file gets its name only when it is whole.
    with tempfile.TemporaryDirectory(dir=args.output.parent) as folder:
        with zipfile.ZipFile(draft := Path(folder, "draft"), "w") as archive:

            def save(name: str, value: Any) -> None:
                # As `tachy trace` spells it, so that unpacking the file cannot leave its folder.
                entry = name.replace("../", "%2E%2E/").replace("..\\", "%2E%2E\\")
                with archive.open(f"{entry}.npy", "w", force_zip64=True) as file:
                    np.save(file, value)

            (run_torch if args.model.suffix == ".pt2" else run_onnx)(args.model, args.inputs, save)
        draft.replace(args.output)
    print(f"Wrote {len(archive.namelist())} tensors to {args.output}")


if __name__ == "__main__":
    main()
