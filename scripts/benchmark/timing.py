"""Times whole processes, and prints Markdown tables."""

import shlex
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.mebibytes:,.0f} MiB"


def run(words: list[str], stdout: str = "stdout") -> Cost:
    with open(stdout, "wb") as out:
        began = time.perf_counter()
        process = subprocess.run(["time", "--format=%M", "--output=peak", *words], stdin=subprocess.DEVNULL, stdout=out)
        seconds = time.perf_counter() - began
    if process.returncode != 0:
        raise SystemExit(f"exit status {process.returncode} from {shlex.join(words)}")
    return Cost(seconds=seconds, mebibytes=int(Path("peak").read_text()) / 1024)


def summary(costs: list[Cost]) -> Cost:
    """The median time and the highest peak."""
    return Cost(seconds=statistics.median(cost.seconds for cost in costs), mebibytes=max(cost.mebibytes for cost in costs))


def in_turns(runs: int, *lines: str) -> list[Cost]:
    rounds = [[run(shlex.split(line)) for line in lines] for _ in range(runs)]
    return [summary(list(costs)) for costs in zip(*rounds, strict=True)]


def row(*cells: str | Cost) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
