"""Runs the sides of a comparison in turn, each in a process of its own, and reports their ratios."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FLAN = ("--writer", "flan")
NEGSUM = (sys.executable, "-m", "fairseq_negsum")
PLUGIN = ("--user-dir", ROOT / "fairseq_negsum", "--task", "negcue_summarization")
STOCK = ("--user-dir", ROOT / "benchmarks/speed/stock_fairseq", "--task", "translation")
Command = Sequence[object]


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    output: str

    @property
    def report(self) -> dict:
        """The last line of a side that times its own work."""
        return json.loads(self.output.splitlines()[-1])


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    threads: int
    rounds: int
    checkpoint: Path | None

    def run(self, command: Command) -> Run:
        threads = str(self.threads)
        environment = os.environ | {
            "OMP_NUM_THREADS": threads,
            "RAYON_NUM_THREADS": threads,
            "THP_MEM_ALLOC_ENABLE": "1",
        }
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), cwd=ROOT, env=environment, stdout=output, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            output.seek(0)
            errors.seek(0)
            if status:
                sys.exit(f"{errors.read()[-3000:]}\nfailed: {' '.join(map(str, command))}")
            return Run(seconds, usage.ru_maxrss / 2**20, output.read())

    def alternate(self, sides: Callable[[int], Mapping[str, Command]]) -> dict[str, list[Run]]:
        """`sides` gives each round's commands. Every other round runs backwards, so that a drift favours nobody."""
        runs: dict[str, list[Run]] = {}
        for number in range(self.rounds):
            for name, command in list(sides(number).items())[:: -1 if number % 2 else 1]:
                run = self.run(command)
                print(f"  round {number + 1}, {name}: {run.seconds:.1f} s", file=sys.stderr, flush=True)
                runs.setdefault(name, []).append(run)
        return runs

    def share(self, items: Sequence, number: int) -> Sequence:
        return items[number :: self.rounds]


def script(name: str) -> str:
    return str(Path(sys.executable).with_name(name))


def side(module: str, *arguments: object) -> Command:
    return [sys.executable, "-m", f"benchmarks.speed.sides.{module}", *arguments]


def reported(runs: Sequence[Run], key: str = "seconds") -> list[Run]:
    """With the time that each one took of its own work, in place of the whole command's."""
    return [Run(run.report[key], run.gigabytes, run.output) for run in runs]


def row(
    work: str,
    peer: str,
    ours: Sequence[Run],
    theirs: Sequence[Run],
    *,
    as_cost: bool = False,
    note: str = "",
) -> None:
    """The ratio of the summed times, with the least and the greatest of a single round."""
    own, other = ([run.seconds for run in runs] for runs in (ours, theirs))
    above, below = (own, other) if as_cost else (other, own)
    rounds = [a / b for a, b in zip(above, below, strict=True)]
    ratio = f"{sum(above) / sum(below):.2f} ({min(rounds):.2f} to {max(rounds):.2f})"
    memory = " / ".join(f"{max(run.gigabytes for run in runs):.2f}" for runs in (ours, theirs))
    times = f"{statistics.mean(own):.3g} / {statistics.mean(other):.3g}"
    unit = "times its time" if as_cost else "times faster"
    print(f"| {work} | {peer} | {ratio} {unit} | {times} | {memory} | {note} |", flush=True)


HEADER = (
    "| work | peer | ratio | seconds a round, ours / peer | peak GB, ours / peer | |\n"
    "| --- | --- | --- | --- | --- | --- |"
)
