"""Times whole processes, in turns, and prints the medians as Markdown tables."""

import argparse
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import comparison
import inputs
import polars as pl
import simplify
import storage
from jobs import JOBS
from timing import heading, in_turns, row


def scale(rows: int, runs: int) -> None:
    inputs.preload("fleet.csv", rows)
    inputs.preload("tenfold.csv", rows)
    heading("job", f"{rows:,} rows", f"{10 * rows:,} rows", "ratio")
    for job in ("lttb -n 2000 --by device", "m4 --size 1h --by device", "resample --size 1m --by device"):
        small, large = in_turns(runs, f"tsthin {job} -q fleet.csv", f"tsthin {job} -q tenfold.csv")
        row(f"`{job}`", small, large, f"{large.seconds / small.seconds:.1f}x")
    Path("tiny.csv").write_text("time,value\n1,2\n")
    print(f"\nA run on one row: {in_turns(runs, 'tsthin lttb -n 3 -q tiny.csv')[0]}.")


def chunks(rows: int, runs: int) -> None:
    inputs.preload("fleet.csv", rows)
    inputs.preload("many", rows)
    Path("tsthin.json").write_text('{"tableSamplers": [{"name": "s", "type": "timeBucket", "properties": {"numSegmentsPerDay": 1}}]}')
    subprocess.run(["tsthin", "index", "-q", "many"], check=True)
    pairs = [
        (f"tsthin convert fleet.csv -f {form} --chunk-bytes 16MB -o chunks/", f"tsthin convert fleet.csv -o whole.{form}")
        for form in ("csv", "parquet")
    ]
    pairs.append(("tsthin sample --sampler s --list many", r"find many -printf '%s %T@\n'"))
    heading("job", "cost", "beside", "cost", "ratio")
    for line, baseline in pairs:
        own, base = in_turns(runs, line, baseline)
        row(f"`{line}`", own, f"`{baseline}`", base, f"{own.seconds / base.seconds:.2f}x")


def filters(rows: int, runs: int) -> None:
    """The conditions keep about half of the rows, scattered over the file, so that nothing can be pruned."""
    median = pl.scan_parquet(inputs.make("fleet.parquet", rows)).select(pl.median("temp")).collect().item()
    heading("job", "condition", "without", "with", "ratio")
    for name in ("fleet.csv", "fleet.parquet"):
        inputs.preload(name, rows)
        for job in (f"m4 --size 1h --by device {name}", f"resample --size 1m --by device {name}"):
            for condition in (f"temp>{median:g}", "device~[02468]$"):
                whole, half = in_turns(runs, f"tsthin {job} -q -f csv", f"tsthin {job} -q -f csv --where '{condition}'")
                row(f"`{job}`", f"`{condition}`", whole, half, f"{half.seconds / whole.seconds:.2f}x")


def make_inputs(rows: int) -> None:
    for name in inputs.names(rows):
        print(inputs.make(name, rows), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    tables = ["peers", "scale", "filters", "simplify", "quality", "chunks", "storage"]
    parser.add_argument("sections", nargs="*", default=tables, help=f"{', '.join(tables)}; inputs only makes the files")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", metavar="TEXT", default="", help="in peers, run the jobs that have this text in their first two cells")
    options = parser.parse_args()

    jobs = [job for job in JOBS if options.only in job.title or options.only in job.shape]
    sections: dict[str, Callable[[], None]] = {
        "peers": lambda: comparison.print_table(jobs, options.rows, options.runs),
        "scale": lambda: scale(options.rows, options.runs),
        "filters": lambda: filters(options.rows, options.runs),
        "simplify": lambda: simplify.print_speed(options.rows, options.runs),
        "quality": simplify.print_quality,
        "chunks": lambda: chunks(options.rows, options.runs),
        "storage": lambda: storage.run_beside_minio(options.rows, options.runs),
        "inputs": lambda: make_inputs(options.rows),
    }
    if unknown := set(options.sections) - set(sections):
        parser.error(f"there is no section {unknown.pop()}")
    if not jobs:
        parser.error(f"no job has {options.only!r} in its row")
    if options.rows < 2 * inputs.CHUNKS or options.runs < 1:
        parser.error(f"--rows must be at least {2 * inputs.CHUNKS}, and --runs at least 1")

    os.chdir(inputs.folder(options.rows))
    for section in options.sections:
        sections[section]()


if __name__ == "__main__":
    main()
