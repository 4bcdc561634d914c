"""Check every kernel on a Vulkan device against the reference, then time kernels, models and the denoiser.

The peers are PyTorch, and if they are there, ncnn with pnnx, ONNX Runtime's WebGPU provider and Open Image Denoise.
It needs the `tachy` command and libtachy.so from a release build, and Python with PyTorch and NumPy. It downloads
nothing: the models are exported here, with random weights. PyTorch runs on CUDA if it can, in f32 without TF32.
The report is Markdown. The exit status is 1 if a result is wrong, and 2 if the device cannot be used.
"""

from __future__ import annotations

import argparse
import copy
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

from . import gpu_denoise, peers
from .clock import Run, median_ms
from .denoiser import Denoiser
from .export import export
from .libtachy import Array, Arrays, Model, TachyError, relative_error
from .networks import NETWORKS
from .torch_kernels import kernel_ms

TOLERANCES = {"f32": 1e-4, "f16": 2e-2}
GPU_PEERS: dict[str, Callable[[Path, int, Arrays], peers.Predict]] = {
    "ncnn Vulkan": partial(peers.ncnn, on_gpu=True),
    "ONNX Runtime WebGPU": peers.webgpu,
}
SGEMM = "gemm m=4096 n=4096 k=4096 batch=1 b=strided"
STREAMING = ("add len", "gated len", "sum len")


def goals(peer: str) -> dict[str, tuple[float, float]]:
    """The least ratio for each, and the target."""
    rows = {f"{name.split()[0]}, share of copy bandwidth": (0.8, 0.95) for name in STREAMING}
    rows |= {f"sgemm 4096 against PyTorch {peer}": (0.6, 0.9), f"f16 gemm 4096 against PyTorch {peer}": (0.35, 0.7)}
    for model in ("resnet50", "minilm"):
        rows |= {f"{model} f32 against {name}": (1.2, 2) for name in GPU_PEERS}
        rows |= {f"{model} {precision} against PyTorch {peer}": (1.5, 3) for precision in TOLERANCES}
    return rows | {f"1080p denoise against OIDN {peer}": (0.7, 2)}


class Report:
    def __init__(self, args: argparse.Namespace) -> None:
        self.binaries: Path = args.binaries
        self.device: str = args.device
        self.deadline: float = time.monotonic() + 60 * args.minutes
        self.peer = "cuda" if torch.cuda.is_available() else "cpu"
        self.args = args
        self.ratios: dict[str, float] = {}
        self.is_software = False
        self.wrong = 0
        self.skipped = 0

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def kernels(self, *options: str) -> Any:
        """The report of `tachy kernels`, or None if it takes more than half of the time left."""
        command = [str(self.binaries / "tachy"), "kernels", "--device", self.device, "--json", *options]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=self.seconds_left() / 2, check=False)
        except subprocess.TimeoutExpired:
            print("Skipped: out of time.")
            self.skipped += 1
            return None
        if done.returncode not in (0, 1):
            raise TachyError(done.stderr.strip() or f"`tachy kernels` ended with status {done.returncode}")
        return json.loads(done.stdout)

    def describe_device(self) -> None:
        device = self.kernels("--filter", "map op f32 Add")["device"]
        self.is_software = device["kind"] == "software"
        print(f"\nDevice: {device['name']} ({device['driver']})")
        if self.is_software:
            print("\nThis driver computes on the CPU: no time below says anything about a GPU.")

    def check_kernels(self) -> None:
        print("\n## Kernels against the reference\n")
        if (report := self.kernels()) is None:
            return
        for verdict in ("skipped", "failed"):
            for case in report[verdict]:
                print(f"- {verdict}: {'; '.join(map(str, case.values()))}")
        print(f"\n{report['passed']} passed, {len(report['failed'])} failed, {len(report['skipped'])} skipped")
        self.wrong += len(report["failed"])

    def time_kernels(self) -> None:
        print("\n## Kernel speed\n\nMedian time on the device, with the data already there.\n")
        if (report := self.kernels("--time", "--filter", self.args.filter)) is None:
            return
        print(f"| kernel | strategy | ms | GFLOP/s | GB/s | PyTorch {self.peer} ms | speed-up |\n{'|---' * 7}|")
        rates, copying = {}, 0.0
        for kernel in report["kernels"]:
            name, ours = kernel["name"], kernel["median_ms"]
            if ours is None:
                print(f"| {name} | skipped: too slow on this device |")
                self.skipped += 1
                continue
            theirs = kernel_ms(name, self.peer)
            rates[name] = kernel["bytes"] / ours / 1e6
            cells = f"{ours:.4f} | {kernel['flops'] / ours / 1e6:.1f} | {rates[name]:.1f} | {theirs:.4f}"
            print(f"| {name} | {kernel['strategy']} | {cells} | {theirs / ours:.2f}x |")
            if name.startswith("copy len"):
                copying = kernel["bytes"] / min(ours, theirs) / 1e6
            if label := {SGEMM: "sgemm", f"{SGEMM} type=f16": "f16 gemm"}.get(name):
                self.ratios[f"{label} 4096 against PyTorch {self.peer}"] = theirs / ours
        for name, rate in rates.items():
            if copying and name.startswith(STREAMING):
                self.ratios[f"{name.split()[0]}, share of copy bandwidth"] = rate / copying

    def time_models(self) -> None:
        print("\n## Models\n\nBatch 1. Wall-clock time of one call, waited for. Beside PyTorch the data stay on the")
        print("device; beside the others they come from the host and go back.\n")
        print(f"| model | error | load + first result ms | peer | ms | peer's ms | speed-up |\n{'|---' * 7}|")
        longest = 0.0
        for name in self.args.models:
            if self.seconds_left() < 2 * longest:
                print(f"| {name} | skipped: out of time |")
                self.skipped += 1
                continue
            started = time.monotonic()
            with tempfile.TemporaryDirectory() as folder:
                self.time_model(name, Path(folder) / f"{name}.onnx")
            longest = max(longest, time.monotonic() - started)

    def time_model(self, name: str, path: Path) -> None:
        build, inputs = NETWORKS[name]
        torch.manual_seed(0)
        network = build()
        export(network, inputs, path)
        expected = [network(*map(torch.from_numpy, inputs.values())).numpy()]
        for precision in self.args.precisions:
            try:
                started = time.perf_counter()
                model = Model(self.binaries / "libtachy.so", path, self.device, precision=precision)
                error = relative_error(model.predict(inputs), expected)
                first_ms = 1e3 * (time.perf_counter() - started)
                if error > TOLERANCES[precision]:
                    raise TachyError(f"the error is {error:.1e} of the largest output")
            except TachyError as failure:
                print(f"| {name} {precision} | FAILED: {failure} |")
                self.wrong += 1
                continue
            races = {
                f"PyTorch {self.peer}": (model.bind(inputs, resident=True)[0], self.eager(network, inputs, precision))
            }
            for peer in GPU_PEERS if precision == "f32" else []:
                if run := self.open_peer(peer, path, inputs, expected):
                    races[peer] = (model.bind(inputs)[0], run)
            for peer, (ours, theirs) in races.items():
                print(f"| {name} {precision} | {error:.1e} | {first_ms:.0f} | {peer} | ", end="")
                self.race(f"{name} {precision} against {peer}", ours, theirs)

    def race(self, label: str, tachy: Run, peer: Run) -> None:
        ours, theirs = median_ms({"ours": tachy, "theirs": peer}, self.args.rounds).values()
        self.ratios[label] = theirs / ours
        print(f"{ours:.3f} | {theirs:.3f} | {theirs / ours:.2f}x |")

    def eager(self, network: torch.nn.Module, inputs: Arrays, precision: str) -> Run:
        dtype = torch.float16 if precision == "f16" else torch.float32
        network, tensors = copy.deepcopy(network).to(self.peer, dtype), map(torch.from_numpy, inputs.values())
        given = [tensor.to(self.peer, dtype if tensor.is_floating_point() else tensor.dtype) for tensor in tensors]

        def run() -> None:
            network(*given)
            if self.peer == "cuda":
                torch.cuda.synchronize()

        return run

    def open_peer(self, peer: str, path: Path, inputs: Arrays, expected: list[Array]) -> Run | None:
        try:
            run = partial(GPU_PEERS[peer](path, os.cpu_count() or 1, inputs), inputs)
            if relative_error(run(), expected) > TOLERANCES["f16"]:
                raise ValueError("its result is wrong")
        except Exception as error:  # noqa: BLE001 - one peer that fails must not cost the others
            print(f"| {path.stem} f32 | | | {peer} | skipped: {' '.join(str(error).split())[:100]} |")
            self.skipped += 1
            return None
        return run

    def time_denoiser(self) -> None:
        (width, height), args = self.args.size, self.args
        print(
            f"\n## Denoiser\n\n{width}x{height} with albedo and normals, the images on the device, each in its default"
        )
        print(f"precision.\n\n| ms | OIDN {self.peer} ms | speed-up |\n|---|---|---|\n| ", end="")
        if not (args.oidn and args.oidn_weights) or self.seconds_left() < 0:
            print("skipped: it needs --oidn, --oidn-weights and time |")
            self.skipped += 1
            return
        job = gpu_denoise.frame(width, height)
        denoiser = Denoiser(self.binaries / "libtachy.so", args.oidn_weights, job, self.device, precision="f16")
        self.race(
            f"{height}p denoise against OIDN {self.peer}",
            denoiser.on_device(),
            gpu_denoise.oidn(args.oidn, self.peer, job),
        )

    def show_goals(self) -> None:
        if self.is_software:
            return
        print(f"\n## Goals\n\n| | measured | first | target | verdict |\n{'|---' * 5}|")
        for label, (first, target) in goals(self.peer).items():
            ratio = self.ratios.get(label)
            verdict = (
                "not measured" if ratio is None else ("missed", "first", "target")[(ratio >= first) + (ratio >= target)]
            )
            print(f"| {label} | {'' if ratio is None else f'{ratio:.2f}'} | {first} | {target} | {verdict} |")


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/gpu-report", description=__doc__)
    parser.add_argument("--binaries", type=Path, required=True, help="their folder (default: target/release)")
    parser.add_argument("--device", default="vulkan", help="vulkan or vulkan:N")
    parser.add_argument("--minutes", type=float, default=7, help="work that would pass this limit is skipped")
    parts = {"check": Report.check_kernels, "kernels": Report.time_kernels, "models": Report.time_models}
    parts["denoiser"] = Report.time_denoiser
    parser.add_argument("--only", nargs="*", choices=parts, default=list(parts))
    parser.add_argument("--filter", default="", help="part of the names of the kernels to time")
    first = ["resnet50", "minilm"]
    parser.add_argument("--models", nargs="*", choices=NETWORKS, default=list(dict.fromkeys([*first, *NETWORKS])))
    parser.add_argument("--precisions", nargs="*", choices=TOLERANCES, default=list(TOLERANCES))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--oidn", type=Path, help="libOpenImageDenoise.so.2, of a build that has the CUDA device")
    parser.add_argument("--oidn-weights", type=Path, help="a folder that has rt_hdr_alb_nrm.tza")
    parser.add_argument("--size", nargs=2, type=int, default=[1920, 1080], help="the denoiser's width and height")
    report = Report(parser.parse_args())

    torch.set_grad_enabled(False)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    peer = torch.cuda.get_device_name() if report.peer == "cuda" else "the CPU, as it has no CUDA device"
    print(f"# Tachy GPU report\n\nPeer: PyTorch {torch.__version__} on {peer}")
    try:
        report.describe_device()
        for name in report.args.only:
            parts[name](report)
    except (TachyError, OSError) as error:
        print(f"gpu-report: {error}", file=sys.stderr)
        return 2
    report.show_goals()
    print(f"\n{report.wrong} wrong results; {report.skipped} measurements skipped")
    return 1 if report.wrong else 0


if __name__ == "__main__":
    sys.exit(main())
