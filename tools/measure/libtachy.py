"""Tachy's C API through ctypes: just enough to check and time a model."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char, c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]

TYPE_CODES = {"float16": 150, "float32": 151, "float64": 152, "int8": 160, "uint8": 161, "int32": 162}
TYPE_CODES |= {"uint32": 163, "bool": 1000, "int16": 1001, "uint16": 1002, "int64": 1003, "uint64": 1004}
TYPE_CODES |= {"bfloat16": 168}  # NumPy knows this name once ml_dtypes is imported, as onnx does
TYPE_NAMES = {code: name for name, code in TYPE_CODES.items()}


class TachyError(RuntimeError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class HandleOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device", c_char_p),
        ("threads", c_size_t),
        ("resources", c_void_p),
        ("precision", c_char_p),
        ("keep_f32", c_char_p),
    )


class DeviceInfo(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("id", c_char * 32),
        ("name", c_char * 256),
        ("driver", c_char * 256),
        ("kind", c_int),
        ("memory_bytes", c_uint64),
    )


class ExecutorOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("max_plans", c_size_t),
        ("disable_optimizer", c_size_t),
        ("band_bytes", c_size_t),
        ("state", POINTER(c_char_p)),
        ("state_count", c_size_t),
        ("device_results", c_size_t),
    )


class Tensor(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("datatype", c_int),
        ("rank", c_size_t),
        ("dims", c_int64 * 8),
        ("data", c_void_p),
        ("bytes", c_size_t),
        ("row_stride_bytes", c_size_t),
    )


def describe(name: str | None, array: Array) -> Tensor:
    encoded = None if name is None else name.encode()
    dims = (c_int64 * 8)(*array.shape)
    return Tensor(encoded, TYPE_CODES[array.dtype.name], array.ndim, dims, array.ctypes.data, array.nbytes)


def describe_all(arrays: Arrays) -> ctypes.Array[Tensor]:
    return (Tensor * len(arrays))(*(describe(name, array) for name, array in arrays.items()))


class Model:
    """A handle, a program and an executor. `state` has the names of an input and of its output."""

    def __init__(
        self,
        library: Path,
        path: Path,
        device: str,
        threads: int = 0,
        state: Sequence[str] = (),
        precision: str = "f32",
    ) -> None:
        self._api = ctypes.CDLL(str(library))
        self._api.tachy_last_error.restype = c_char_p
        self._handle, self._program, self._executor = c_void_p(), c_void_p(), c_void_p()
        self._allocations: list[c_void_p] = []
        options = HandleOptions(ctypes.sizeof(HandleOptions), device.encode(), threads, None, precision.encode())
        self._call("create_handle_with_options", byref(options), byref(self._handle))
        self._call("load_program", self._handle, str(path).encode(), byref(self._program))
        names = (c_char_p * len(state))(*(name.encode() for name in state))
        keeping = ExecutorOptions(ctypes.sizeof(ExecutorOptions), state=names, state_count=len(state) // 2)
        self._call("create_executor", self._handle, self._program, byref(keeping), byref(self._executor))

    def _call(self, name: str, *arguments: object) -> None:
        sized = (c_size_t(argument) if isinstance(argument, int) else argument for argument in arguments)
        if status := getattr(self._api, f"tachy_{name}")(*sized):
            raise TachyError(self._api.tachy_last_error().decode(), status)

    def __del__(self) -> None:
        for pointer in self._allocations:
            self._api.tachy_free(self._handle, pointer)
        self._api.tachy_destroy_executor(self._executor)
        self._api.tachy_destroy_program(self._program)
        self._api.tachy_destroy_handle(self._handle)

    def device(self) -> str:
        info = DeviceInfo(ctypes.sizeof(DeviceInfo))
        self._call("get_device", self._handle, byref(info))
        return f"{info.name.decode()} ({info.driver.decode()})"

    def bind(self, inputs: Arrays, resident: bool = False) -> tuple[Callable[[], object], list[Array]]:
        """Gives a call that predicts, and the arrays that it fills.

        With `resident`, inputs and outputs stay in the device's memory and the arrays are not filled.
        """
        count = c_size_t()
        self._call("program_output_count", self._program, byref(count))
        given = describe_all(inputs)
        wanted = (Tensor * count.value)()
        self._call("plan", self._executor, given, len(given), wanted, len(wanted))
        outputs = [np.empty(tensor.dims[: tensor.rank], TYPE_NAMES[tensor.datatype]) for tensor in wanted]
        wanted = (Tensor * len(outputs))(*(describe(None, array) for array in outputs))
        if resident:
            self.move_to_device([*given, *wanted])
        predict_into = self._api.tachy_predict_into
        predict_into.argtypes = (c_void_p, POINTER(Tensor), c_size_t, POINTER(Tensor), c_size_t, c_void_p)

        def predict() -> object:
            if predict_into(self._executor, given, len(given), wanted, len(wanted), None) != 0:
                raise TachyError(self._api.tachy_last_error().decode())
            return inputs, outputs  # naming them keeps the memory alive

        return predict, outputs

    def move_to_device(self, tensors: Sequence[Tensor]) -> None:
        for tensor in tensors:
            pointer = c_void_p()
            self._call("malloc", self._handle, byref(pointer), tensor.bytes)
            self._allocations.append(pointer)
            self._call("memcpy", self._handle, pointer, c_void_p(tensor.data), tensor.bytes)
            tensor.data = pointer

    def plan(self, given: ctypes.Array[Tensor]) -> None:
        self._call("plan", self._executor, given, len(given), None, 0)

    def predict_into(self, given: ctypes.Array[Tensor], wanted: ctypes.Array[Tensor]) -> None:
        self._call("predict_into", self._executor, given, len(given), wanted, len(wanted), None)

    def rewind_state(self, length: int) -> None:
        self._call("rewind_state", self._executor, length)

    def trace(self, path: Path, run: Callable[[], object]) -> None:
        self._call("trace_create", self._handle, str(path).encode())
        run()
        self._call("trace_close", self._handle)

    def predict(self, inputs: Arrays) -> list[Array]:
        given = describe_all(inputs)
        result, count, tensor, outputs = c_void_p(), c_size_t(), Tensor(), []
        self._call("program_output_count", self._program, byref(count))
        self._call("predict", self._executor, given, len(given), byref(result))
        for index in range(count.value):
            self._call("result_output", result, index, byref(tensor))
            outputs.append(np.empty(tensor.dims[: tensor.rank], TYPE_NAMES[tensor.datatype]))
            ctypes.memmove(outputs[-1].ctypes.data, tensor.data, outputs[-1].nbytes)
        self._call("destroy_result", result)
        return outputs


def relative_error(found: Sequence[Array], expected: Sequence[Array]) -> float:
    """The largest error as a share of the largest expected value, over all outputs. NaN counts as infinite."""
    worst = 0.0
    for ours, theirs in zip(found, expected, strict=True):
        if ours.shape != theirs.shape:
            return float("inf")
        exact = theirs.astype(np.float64)
        error = float(np.abs(ours - exact).max(initial=0) / np.abs(exact).max(initial=1e-30))
        worst = max(worst, float("inf") if np.isnan(error) else error)
    return worst
