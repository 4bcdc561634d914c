"""Time greedy decoding with a key/value cache, in Tachy and in ONNX Runtime by turns.

Only the runtimes' own calls are timed. ONNX Runtime has IOBinding, with every output in memory that is ready.
Planning is the time of tachy_plan, in turns of its own that call it before each token.
The exit status is 1 if the tokens differ from ONNX Runtime's or from PyTorch's.
"""

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from . import peers, pretrained
from .clock import SETTLE_SECONDS, timed
from .libtachy import Array, Arrays, Model, describe_all

TOKENS = 64
# "The quick brown fox jumps over the lazy dog. It"
SENTENCE = [464, 2068, 7586, 21831, 18045, 625, 262, 16931, 3290, 13, 632]


@dataclass
class Task:
    path: Path
    # How the names of the cache's inputs start. Those of its outputs start with "present".
    past: str
    prompt: list[int]
    # The inputs for new tokens that follow so many old ones.
    inputs: Callable[[Sequence[int], int], Arrays]
    constants: Arrays = field(default_factory=dict)
    expected: list[int] | None = None


def language_inputs(tokens: Sequence[int], old: int) -> Arrays:
    positions = np.arange(old + len(tokens))[None]
    mask = np.ones_like(positions)
    return {"input_ids": np.array([tokens]), "attention_mask": mask, "position_ids": positions[:, old:].copy()}


def language(name: str, prompt: list[int], folder: Path) -> Task:
    return Task(pretrained.obtain(name, folder)[0], "past_key_values", prompt, language_inputs)


def distilgpt2(folder: Path) -> Task:
    from .makers import gpt2_continuation

    task = language("distilgpt2-cached", SENTENCE, folder)
    task.expected = gpt2_continuation(SENTENCE, TOKENS + 1)
    return task


def whisper(folder: Path) -> Task:
    folder /= "whisper-tiny"
    if not (folder / "decoder.onnx").exists():
        subprocess.run([sys.executable, Path(__file__).parents[2] / "examples/speech/export.py", folder], check=True)
    encoder = peers.onnxruntime_session(folder / "encoder.onnx", 0)
    outputs = encoder.run(None, {"mel": 0.5 * pretrained.noise(1, 80, 3000)})
    audio = {port.name: value for port, value in zip(encoder.get_outputs(), outputs, strict=True)}
    prompt = [int(token) for token in (folder / "prompt.txt").read_text().split()]
    return Task(folder / "decoder.onnx", "past", prompt, lambda tokens, _: {"tokens": np.array([tokens])}, audio)


TASKS: dict[str, Callable[[Path], Task]] = {
    "distilgpt2": distilgpt2,
    "distilgpt2-512": partial(language, "distilgpt2-cached", (SENTENCE * 50)[: 512 - TOKENS // 2]),
    "whisper-tiny": whisper,
    "smollm2": partial(language, "smollm2", SENTENCE),
}


class Decoder:
    """After the prompt, which it has read, it decodes the same tokens in each turn."""

    first: int
    logits: Array

    def __init__(self, task: Task) -> None:
        self.task = task
        self.seconds: list[float] = []

    def read_prompt(self, logits: Array) -> None:
        self.logits = np.empty((1,) * (logits.ndim - 1) + logits.shape[-1:], np.float32)
        self.first = int(logits.reshape(-1, self.logits.size)[-1].argmax())

    def prepare(self, inputs: Arrays, old: int) -> Callable[[], object]:
        """Gives the call that fills `logits`."""
        raise NotImplementedError

    def turn(self) -> list[int]:
        time.sleep(SETTLE_SECONDS)
        tokens, seconds = [self.first], 0.0
        for old in range(len(self.task.prompt), len(self.task.prompt) + TOKENS):
            inputs = self.task.inputs(tokens[-1:], old)
            seconds += timed(self.prepare(inputs, old))
            tokens.append(int(self.logits.argmax()))
        self.seconds.append(seconds / TOKENS)
        return tokens


class Tachy(Decoder):
    def __init__(self, task: Task, library: Path, device: str, threads: int, precision: str) -> None:
        super().__init__(task)
        self.model = Model(library, task.path, device, threads, (f"{task.past}.*", "present.*"), precision)
        self.read_prompt(self.model.predict(task.inputs(task.prompt, 0) | task.constants)[0])
        self.constants = list(describe_all(task.constants))
        self.model.move_to_device(self.constants)
        self.plans: list[float] | None = None

    def prepare(self, inputs: Arrays, old: int) -> Callable[[], object]:
        if old == len(self.task.prompt):
            self.model.rewind_state(old)
        given = describe_all(self.task.constants | inputs)
        for tensor, on_device in zip(given, self.constants, strict=False):
            tensor.data = on_device.data
        if self.plans is not None:
            self.plans.append(timed(partial(self.model.plan, given)))
        return partial(self.model.predict_into, given, describe_all({"logits": self.logits}))

    def planning_seconds(self) -> float:
        self.plans = []
        self.turn()
        self.seconds.pop()
        plans, self.plans = self.plans, None
        return statistics.mean(plans)


class OnnxRuntime(Decoder):
    def __init__(self, task: Task, threads: int) -> None:
        super().__init__(task)
        self.session = peers.onnxruntime_session(task.path, threads)
        self.binding = self.session.io_binding()
        ports = [port for port in self.session.get_inputs() if port.name.startswith(task.past)]
        self.names = [(port.name, port.name.replace(task.past, "present")) for port in ports]
        _, self.heads, _, self.size = ports[0].shape
        empty = {port.name: np.zeros((1, self.heads, 0, self.size), np.float32) for port in ports}
        wanted = ["logits", *(present for _, present in self.names)]
        logits, *self.prompt_cache = self.session.run(wanted, task.inputs(task.prompt, 0) | task.constants | empty)
        self.read_prompt(logits)
        self.blocks = np.ones((2, len(ports), self.heads * (len(task.prompt) + TOKENS) * self.size), np.float32)

    def prepare(self, inputs: Arrays, old: int) -> Callable[[], object]:
        for name, value in (inputs | self.task.constants).items():
            self.binding.bind_cpu_input(name, value)
        self.binding.bind_output("logits", "cpu", 0, np.float32, self.logits.shape, self.logits.ctypes.data)
        cache = self.prompt_cache if old == len(self.task.prompt) else self.blocks[old % 2]
        for (past, present), source, target in zip(self.names, cache, self.blocks[1 - old % 2], strict=True):
            self.binding.bind_input(past, "cpu", 0, np.float32, (1, self.heads, old, self.size), source.ctypes.data)
            longer = (1, self.heads, old + 1, self.size)
            self.binding.bind_output(present, "cpu", 0, np.float32, longer, target.ctypes.data)
        return partial(self.session.run_with_iobinding, self.binding)


def race(name: str, task: Task, threads: int, args: argparse.Namespace) -> bool:
    ours, theirs = Tachy(task, args.library, args.device, threads, args.precision), OnnxRuntime(task, threads)
    agree, planning = True, []
    for _ in range(args.rounds):
        tokens = ours.turn()
        agree &= tokens == theirs.turn() and task.expected in (None, tokens)
        planning.append(ours.planning_seconds())
    mine, peers_time, plan = (1e3 * statistics.median(times) for times in (ours.seconds, theirs.seconds, planning))
    verdict = "DIFFER" if not agree else "as PyTorch" if task.expected else "as ONNX Runtime"
    cells = f"{mine:.2f} | {peers_time:.2f} | {peers_time / mine:.2f}x | {plan:.3f} ({plan / mine:.1%}) | {verdict}"
    print(f"| {name} | {threads} | {cells} |", flush=True)
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/bench-decode", description=__doc__)
    parser.add_argument("tasks", nargs="*", help=f"of {', '.join(TASKS)}; by default all")
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--device", default="cpu", help="Tachy's; ONNX Runtime is always on the CPU")
    parser.add_argument("--precision", default="f32", help="that of Tachy's weights; ONNX Runtime's are always f32")
    parser.add_argument("--threads", nargs="*", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if unknown := set(args.tasks) - set(TASKS):
        parser.error(f"there is no task {min(unknown)!r}")

    tasks = {name: TASKS[name](args.folder) for name in args.tasks or TASKS}
    print(f"\nMs a token, as the median of {args.rounds} turns of {TOKENS}\n")
    print("| model | threads | tachy | onnxruntime | speed-up | planning | tokens |\n" + "|---" * 7 + "|")
    verdicts = [race(name, task, threads, args) for name, task in tasks.items() for threads in args.threads]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
