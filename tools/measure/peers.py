"""The other runtimes, on the CPU, in f32, with their default optimisations."""

from __future__ import annotations

import importlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .libtachy import Array, Arrays

Predict = Callable[[Arrays], list[Array]]


def onnxruntime_module() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    return importlib.import_module("onnxruntime")


def onnxruntime_session(path: Path, threads: int) -> Any:
    ort = onnxruntime_module()
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def onnxruntime(path: Path, threads: int, sample: Arrays) -> Predict:
    session = onnxruntime_session(path, threads)
    return lambda inputs: list(session.run(None, inputs))


def openvino(path: Path, threads: int, sample: Arrays) -> Predict:
    import openvino as ov

    core = ov.Core()
    model = core.read_model(path)
    model.reshape({name: value.shape for name, value in sample.items()})
    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY"}
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda inputs: list(request.infer(inputs, share_inputs=True, share_outputs=True).values())


def ncnn(path: Path, threads: int, sample: Arrays) -> Predict:
    import ncnn

    (pixels, *others) = sample.values()
    if others or pixels.ndim != 4 or len(pixels) != 1:
        raise ValueError("only models that take one image are converted")
    folder = path.parent / f"{path.stem}.ncnn"
    if not (folder / "model.ncnn.param").exists():
        folder.mkdir(exist_ok=True)
        (folder / "model.onnx").unlink(missing_ok=True)
        (folder / "model.onnx").symlink_to(path.resolve())
        shape = ",".join(map(str, pixels.shape))
        command = [str(Path(sys.executable).with_name("pnnx")), "model.onnx", f"inputshape=[{shape}]", "fp16=0"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    net = ncnn.Net()
    net.opt.num_threads = threads
    net.opt.use_vulkan_compute = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
    net.opt.use_fp16_packed = net.opt.use_bf16_storage = False
    if net.load_param(str(folder / "model.ncnn.param")) or net.load_model(str(folder / "model.ncnn.bin")):
        raise ValueError("the converted model does not load")

    def predict(inputs: Arrays) -> list[Array]:
        with net.create_extractor() as extractor:
            extractor.input("in0", ncnn.Mat(next(iter(inputs.values()))[0]))
            return [np.array(extractor.extract(name)[1])[None] for name in net.output_names()]

    return predict


PEERS = {"onnxruntime": onnxruntime, "openvino": openvino, "ncnn": ncnn}
