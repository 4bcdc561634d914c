"""PyTorch's form of each kernel that `tachy kernels --time` measures."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from .clock import timed

# Launching from Python takes longer than a small kernel, so on CUDA this many are replayed as one graph.
GRAPH_LENGTH = 10
SECONDS = 0.2


def equivalent(name: str, device: str) -> Callable[[], Tensor]:
    """From a name such as `gemm m=64 n=64 k=64 batch=1 b=packed`."""
    operation, *pairs = name.split()
    words = dict(pair.split("=") for pair in pairs)
    size = {key: int(value) for key, value in words.items() if value.isdigit()}

    def noise(*shape: int) -> Tensor:
        values = torch.rand(shape, device=device) - 0.5
        return {"f16": values.half, "i8": lambda: (250 * values).to(torch.int8)}.get(
            words.get("type", ""), values.float
        )()

    if operation == "gemm":
        batch, m, n, k = (size[key] for key in ("batch", "m", "n", "k"))
        a, b = noise(batch, m, k), noise(batch, n, k).mT if words["b"] == "transposed" else noise(batch, k, n)
        return (lambda: torch._int_mm(a[0], b[0])) if a.dtype == torch.int8 else lambda: a @ b
    if operation == "attention":
        q = noise(1, *size.values())
        return lambda: functional.scaled_dot_product_attention(q, q, q)
    if operation in ("conv", "winograd", "depthwise", "max_pool"):
        channels, taps, stride, pad = size["in"], size["kernel"], size["stride"], size["pad"]
        x = noise(size["batch"], size["size"], size["size"], channels).permute(0, 3, 1, 2)
        if operation == "max_pool":
            return lambda: functional.max_pool2d(x, taps, stride, pad)
        groups = channels if operation == "depthwise" else 1
        weights = noise(size["out"], taps, taps, channels // groups).permute(0, 3, 1, 2)
        return lambda: functional.conv2d(x, weights, None, stride, pad, 1, groups)
    x, y = noise(*size.values()), noise(*size.values())
    return {
        "softmax": lambda: x.softmax(-1),
        "layer_norm": lambda: functional.layer_norm(x, x.shape[-1:]),
        "copy": x.clone,
        "add": lambda: x + y,
        "gated": lambda: functional.gelu(x + y) * y,
        "sum": x.sum,
    }[operation]


def kernel_ms(name: str, device: str) -> float:
    """The median time on the device."""
    run = equivalent(name, device)
    run()
    if device == "cuda":
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            for _ in range(GRAPH_LENGTH):
                run()

    def once() -> float:
        if device != "cuda":
            return 1e3 * timed(run)
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / GRAPH_LENGTH

    deadline, times = time.monotonic() + SECONDS, [once()]
    while time.monotonic() < deadline:
        times.append(once())
    return statistics.median(times)
