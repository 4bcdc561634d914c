"""Check every kernel on a Vulkan device against the reference, then time kernels and models beside PyTorch.

It needs the `tachy` command and libtachy.so from a release build, and Python with PyTorch and NumPy. It downloads
nothing: the models are exported here, with random weights. PyTorch runs on CUDA if it can, in f32 without TF32.
The report is Markdown. The exit status is 1 if a result is wrong, and 2 if the device cannot be used.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch

from .clock import median_ms
from .export import export
from .libtachy import Model, TachyError, relative_error
from .networks import NETWORKS
from .torch_kernels import kernel_ms

TOLERANCE = 1e-4


class Report:
    def __init__(self, args: argparse.Namespace) -> None:
        self.binaries: Path = args.binaries
        self.device: str = args.device
        self.deadline: float = time.monotonic() + 60 * args.minutes
        self.peer = "cuda" if torch.cuda.is_available() else "cpu"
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

    def check_kernels(self) -> None:
        print("\n## Kernels against the reference\n")
        if (report := self.kernels()) is None:
            return
        device = report["device"]
        print(f"Device: {device['name']} ({device['driver']})\n")
        if device["kind"] == "software":
            print("This driver computes on the CPU: no time below says anything about a GPU.\n")
        for verdict in ("skipped", "failed"):
            for case in report[verdict]:
                print(f"- {verdict}: {'; '.join(map(str, case.values()))}")
        print(f"\n{report['passed']} passed, {len(report['failed'])} failed, {len(report['skipped'])} skipped")
        self.wrong += len(report["failed"])

    def time_kernels(self) -> None:
        print("\n## Kernel speed\n\nMedian time on the device, with the data already there.\n")
        if (report := self.kernels("--time")) is None:
            return
        print(f"| kernel | strategy | ms | GFLOP/s | GB/s | PyTorch {self.peer} ms | speed-up |\n{'|---' * 7}|")
        for kernel in report["kernels"]:
            name, ours = kernel["name"], kernel["median_ms"]
            if ours is None:
                print(f"| {name} | skipped: too slow on this device |")
                self.skipped += 1
                continue
            theirs = kernel_ms(name, self.peer)
            rates = f"{kernel['flops'] / ours / 1e6:.1f} | {kernel['bytes'] / ours / 1e6:.1f}"
            print(f"| {name} | {kernel['strategy']} | {ours:.4f} | {rates} | {theirs:.4f} | {theirs / ours:.2f}x |")

    def time_models(self, folder: Path) -> None:
        print("\n## Models\n\nBatch 1, with the data on the device. Wall-clock time of one call, waited for.\n")
        print(f"| model | error | load + first result ms | ms | PyTorch {self.peer} ms | speed-up |\n{'|---' * 6}|")
        longest = 0.0
        for name in NETWORKS:
            # The models grow along the list.
            if self.seconds_left() < 4 * longest:
                print(f"| {name} | skipped: out of time |")
                self.skipped += 1
                continue
            started = time.monotonic()
            try:
                print(f"| {name} | {self.time_model(name, folder / f'{name}.onnx')} |")
            except TachyError as error:
                print(f"| {name} | FAILED: {error} |")
                self.wrong += 1
            longest = max(longest, time.monotonic() - started)

    def time_model(self, name: str, path: Path) -> str:
        build, inputs = NETWORKS[name]
        torch.manual_seed(0)
        network = build()
        export(network, inputs, path)
        tensors = [torch.from_numpy(value) for value in inputs.values()]
        expected = network(*tensors).numpy()

        started = time.perf_counter()
        model = Model(self.binaries / "libtachy.so", path, self.device)
        found = model.predict(inputs)
        first_ms = 1e3 * (time.perf_counter() - started)
        error = relative_error(found, [expected])
        if error > TOLERANCE:
            raise TachyError(f"the error is {error:.1e} of the largest output")

        network, tensors = network.to(self.peer), [tensor.to(self.peer) for tensor in tensors]

        def eager() -> None:
            network(*tensors)
            if self.peer == "cuda":
                torch.cuda.synchronize()

        times = median_ms({"ours": model.bind(inputs, resident=True)[0], "theirs": eager}, 5 if first_ms < 5000 else 2)
        ours, theirs = times["ours"], times["theirs"]
        return f"{error:.1e} | {first_ms:.0f} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.2f}x"


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/gpu-report", description=__doc__)
    parser.add_argument("--binaries", type=Path, required=True, help="their folder (default: target/release)")
    parser.add_argument("--device", default="vulkan", help="vulkan or vulkan:N")
    parser.add_argument("--minutes", type=float, default=7, help="work that would pass this limit is skipped")
    report = Report(parser.parse_args())

    torch.set_grad_enabled(False)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    peer = torch.cuda.get_device_name() if report.peer == "cuda" else "the CPU, as it has no CUDA device"
    print(f"# Tachy GPU report\n\nPeer: PyTorch {torch.__version__} on {peer}")
    try:
        report.check_kernels()
        report.time_kernels()
    except (TachyError, OSError) as error:
        print(f"gpu-report: {error}", file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as folder:
        report.time_models(Path(folder))
    print(f"\n{report.wrong} wrong results; {report.skipped} measurements skipped")
    return 1 if report.wrong else 0


if __name__ == "__main__":
    sys.exit(main())
