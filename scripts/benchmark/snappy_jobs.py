"""Runs two builds in turns on snappy Parquet, and prints the median processor time of each."""

import statistics
import subprocess
import sys
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

import inputs
import polars as pl

ROWS = 10_000_000
RUNS = 10
JOBS = {"fleet.parquet": "m4 --size 1h --by device", "single.parquet": "lttb -n 2000"}


def processor_seconds(command: list[str]) -> float:
    before = getrusage(RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = getrusage(RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def written_by_polars(source: Path) -> Path:
    """DuckDB puts these values in dictionaries, which leaves snappy little to do. Polars stores them plainly."""
    path = source.with_name(f"polars-{source.name}")
    if not path.exists():
        pl.read_parquet(source).write_parquet(path, compression="snappy", row_group_size=500_000)
    return path


def main() -> None:
    builds = sys.argv[1:]
    jobs = {inputs.make(name, ROWS): job for name, job in JOBS.items()}
    jobs |= {written_by_polars(path): job for path, job in jobs.items()}
    for path, job in jobs.items():
        arguments = [*job.split(), "-f", "csv", str(path)]
        rounds = [[processor_seconds([build, *arguments]) for build in builds] for _ in range(RUNS)]
        own, library = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"{job} {path.name}: own {own:.3f} s, library {library:.3f} s, {library / own - 1:+.0%}")


if __name__ == "__main__":
    main()
