"""The other runtimes, in f32, with their default optimisations: on the CPU, and for two of them on a GPU."""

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


def onnxruntime_session(path: Path, threads: int, provider: str = "CPU") -> Any:
    ort = onnxruntime_module()
    if f"{provider}ExecutionProvider" not in ort.get_available_providers():
        raise ValueError(f"this ONNX Runtime has no {provider} provider")
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return ort.InferenceSession(path, options, providers=[f"{provider}ExecutionProvider"])


def onnxruntime(path: Path, threads: int, sample: Arrays) -> Predict:
    session = onnxruntime_session(path, threads)
    return lambda inputs: list(session.run(None, inputs))


def webgpu(path: Path, threads: int, sample: Arrays) -> Predict:
    session = onnxruntime_session(path, threads, "WebGpu")
    if session.get_providers()[0] == "CPUExecutionProvider":
        raise ValueError("its WebGPU provider found no device")
    return lambda inputs: list(session.run(None, inputs))


def openvino(path: Path, threads: int, sample: Arrays) -> Predict:
    import openvino as ov

    core = ov.Core()
    model = core.read_model(path)
    model.reshape({name: value.shape for name, value in sample.items()})
    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY"}
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda inputs: list(request.infer(inputs, share_inputs=True, share_outputs=True).values())


def ncnn(path: Path, threads: int, sample: Arrays, on_gpu: bool = False) -> Predict:
    import ncnn

    (first, *others) = sample.values()
    if others or len(first) != 1:
        raise ValueError("only models that take one image or one text are converted")
    is_text = first.dtype == np.int64
    folder = path.parent / f"{path.stem}.ncnn"
    if not (folder / "model.ncnn.param").exists():
        folder.mkdir(exist_ok=True)
        (folder / "model.onnx").unlink(missing_ok=True)
        (folder / "model.onnx").symlink_to(path.resolve())
        shape = f"[{','.join(map(str, first.shape))}]{'i64' * is_text}"
        command = [str(Path(sys.executable).with_name("pnnx")), "model.onnx", f"inputshape={shape}", "fp16=0"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    net = ncnn.Net()
    net.opt.num_threads = threads
    net.opt.use_vulkan_compute = on_gpu
    if on_gpu and ncnn.get_gpu_count() == 0:
        raise ValueError("it found no Vulkan device")
    if on_gpu:
        net.set_vulkan_device(ncnn.get_default_gpu_index())
    net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
    net.opt.use_fp16_packed = net.opt.use_bf16_storage = False
    if net.load_param(str(folder / "model.ncnn.param")) or net.load_model(str(folder / "model.ncnn.bin")):
        raise ValueError("the converted model does not load")

    def predict(inputs: Arrays) -> list[Array]:
        with net.create_extractor() as extractor:
            value = next(iter(inputs.values()))[0].astype(np.int32 if is_text else np.float32, copy=False)
            extractor.input("in0", ncnn.Mat(value))
            return [np.array(extractor.extract(name)[1])[None] for name in net.output_names()]

    return predict


PEERS = {"onnxruntime": onnxruntime, "openvino": openvino, "ncnn": ncnn}
