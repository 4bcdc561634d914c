"""Checks `tachy trace compare` against ONNX Runtime on real models, and times writing and comparing their traces.

Run it with the Python that tools/bench-models installs. The exit status is 1 if a check fails.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from measure.check_models import find
from measure.clock import timed
from measure.libtachy import Arrays, Model

ROOT = Path(__file__).resolve().parent.parent


class Bench:
    def __init__(self, build: Path, model: Path, inputs: Arrays, folder: Path) -> None:
        self.build, self.model, self.inputs, self.folder = build, model, inputs, folder

    def trace(self, model: Path, device: str, name: str) -> Path:
        loaded, path = Model(self.build / "libtachy.so", model, device), self.folder / name
        loaded.trace(path, loaded.bind(self.inputs)[0])
        return path

    def compare(self, a: Path, b: Path) -> Any:
        command = [str(self.build / "tachy"), "trace", "compare", str(a), str(b), "--json"]
        return json.loads(subprocess.run(command, check=False, stdout=subprocess.PIPE).stdout)

    def change_a_weight(self) -> tuple[Path, str]:
        """Adds a tenth of the weights' spread to one weight of the middle layer. Gives the model and that node."""
        model = onnx.load(self.model)
        weights = {weight.name: weight for weight in model.graph.initializer}
        layers = [node for node in model.graph.node if node.op_type in ("Conv", "Gemm", "MatMul")]
        layers = [node for node in layers if node.input[1] in weights]
        node = layers[len(layers) // 2]
        values = onnx.numpy_helper.to_array(weights[node.input[1]]).copy()
        values.flat[np.abs(values).argmax()] += values.std() / 10
        weights[node.input[1]].CopyFrom(onnx.numpy_helper.from_array(values, node.input[1]))
        onnx.save(model, path := self.folder / "changed.onnx")
        return path, node.name

    def check(self, devices: list[str]) -> bool:
        inputs, reference, passed = self.folder / "inputs.npz", self.folder / "reference.npz", True
        np.savez(inputs, allow_pickle=False, **self.inputs)
        dump = [ROOT / "tools/dump_tensors.py", self.model, inputs, reference]
        subprocess.run([sys.executable, *map(str, dump)], check=True, stdout=subprocess.DEVNULL)
        for device in devices:
            report = self.compare(self.trace(self.model, device, "right.trace"), reference)
            largest = max(pair.get("max_relative", 1) for pair in report["tensors"])
            passed &= report["passes"] and not report["only_in_a"]
            print(f"  {device}: {len(report['tensors'])} pairs, {len(report['only_in_a'])} unpaired,", end=" ")
            print(f"largest relative error {largest:.1e}, first difference: {report['first_difference']}")
        changed, node = self.change_a_weight()
        report = self.compare(self.trace(changed, "cpu", "wrong.trace"), reference)
        first = next((pair for pair in report["tensors"] if not pair["passes"]), report["tensors"][0])
        is_named = not first["passes"] and node in first["nodes"]
        verdict = f"named, at {first['max_relative']:.1e}" if is_named else "MISSED"
        print(f"  one weight of {node} changed: {verdict}")
        return passed and is_named

    def time(self, threads: int, rounds: int) -> None:
        loaded, path = Model(self.build / "libtachy.so", self.model, "cpu", threads), self.folder / "timed.trace"
        predict = loaded.bind(self.inputs)[0]
        plain, traced = [], []
        for _ in range(rounds):
            path.unlink(missing_ok=True)
            predict()
            plain.append(timed(predict))
            traced.append(timed(partial(loaded.trace, path, predict)))
        # Equal tensors are compared faster, so it takes the trace with the changed weight.
        compared = [timed(partial(self.compare, path, self.folder / "wrong.trace")) for _ in range(3)]
        off, on, comparing = (1e3 * statistics.median(times) for times in (plain, traced, compared))
        print(f"  {threads} threads: plain {off:.1f} ms, traced {on:.1f} ms ({on / off:.2f}x)", end=", ")
        print(f"{path.stat().st_size / 1e6:.1f} MB; compare {comparing:.0f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["resnet50", "minilm"], help="as for tools/bench-models")
    parser.add_argument("--folder", type=Path, default=ROOT / "models", help="where the models are kept")
    parser.add_argument("--build", type=Path, default=ROOT / "target/release", help="holds tachy and libtachy.so")
    parser.add_argument("--ram-disk", type=Path, default=Path("/dev/shm"), help="it needs 1 GB for resnet50")
    parser.add_argument("--devices", nargs="*", default=["cpu"], help="the devices to check")
    parser.add_argument("--threads", nargs="*", type=int, default=[1, 2], help="the thread counts to time")
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    passed = True
    for name in args.models:
        model, samples = find(name, args.folder)
        print(model.stem)
        with tempfile.TemporaryDirectory(dir=args.ram_disk) as folder:
            bench = Bench(args.build, model, samples[0], Path(folder))
            passed &= bench.check(args.devices)
            for threads in args.threads:
                bench.time(threads, args.rounds)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
