"""Times whole processes, in turns, and prints the medians as Markdown tables."""

import argparse
import os
import shlex
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import inputs
import peers

JOBS = {
    "lttb": "lttb -n 2000",
    "m4": "m4 --size 1h --by device",
    "resample": "resample --size 1m --by device",
    "dedupe": "dedupe --unchanged --by device",
    "sample": "sample -n 10000",
}
M4 = "tsthin " + JOBS["m4"]


@dataclass
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.mebibytes:,.0f} MiB"


@dataclass
class Bench:
    rows: int
    runs: int

    def need(self, name: str) -> int:
        """Makes an input, and returns its size."""
        path = inputs.make(Path.cwd(), name, self.rows)
        return sum(file.stat().st_size for file in path.iterdir()) if path.is_dir() else path.stat().st_size

    def measure(self, *lines: str) -> list[Cost]:
        """The first round only warms the page cache."""
        rounds = [[measure_once(line) for line in lines] for _ in range(1 + self.runs)][1:]
        return [Cost(statistics.median(c.seconds for c in own), max(c.mebibytes for c in own)) for own in zip(*rounds, strict=True)]

    def peers(self) -> None:
        heading("job", "input", "tsthin", "DuckDB", "Polars", "lead", "time over `wc -l`")
        for job, names in {
            "lttb": "single.csv single.parquet",
            "m4": "fleet.csv fleet.csv.zst fleet.ndjson fleet.parquet",
            "resample": "fleet.csv fleet.parquet",
            "dedupe": "quotes.csv",
            "sample": "fleet.csv",
        }.items():
            for name in names.split():
                size = self.need(name)
                rivals = [peers.polars(job, name)] if job == "lttb" else [peers.duckdb(job, name), peers.polars(job, name)]
                own, count, *others = self.measure(f"tsthin {JOBS[job]} -f csv {name}", f"wc -l {name}", *map(shlex.join, rivals))
                lead = min(other.seconds for other in others) / own.seconds
                floor = f"{own.seconds / count.seconds:.1f}x" if name.endswith(("csv", "ndjson")) else "-"
                row(f"`{job}`", f"{name}, {size / 1e6:.0f} MB", own, *["-"] * (job == "lttb"), *others, f"**{lead:.1f}x**", floor)

    def shapes(self) -> None:
        heading("case", "cost", "time per byte")
        usual = self.need("fleet.csv")
        for case, name, line in [
            ("from a pipe", "fleet.csv", "cat {} | " + M4),
            ("every cell quoted", "quoted.csv", M4 + " {}"),
            ("500 value columns", "wide.csv", "tsthin m4 --size 1h {}"),
            ("10,000 files", "many", M4 + " {}"),
            ("`--slide` at a hundredth of `--size`", "fleet.csv", M4 + " --slide 36s {}"),
            ("the same with `lttb`", "fleet.csv", "tsthin lttb --size 1h --slide 36s --by device {}"),
            ("a million series", "million.csv", M4 + " {}"),
            ("shuffled", "shuffled.csv", M4 + " -q {}"),
            ("`plot` to PNG", "fleet.csv", "tsthin plot --by device -o chart.png {}"),
        ]:
            size = self.need(name)
            own, base = self.measure(line.format(name), M4 + " fleet.csv")
            row(case, own, f"{own.seconds / size / (base.seconds / usual):.1f}x")
        own, other = self.measure("tsthin convert --sort shuffled.csv", shlex.join(peers.duckdb("sort", "shuffled.csv")))
        print(f"\nSorting the shuffled file: tsthin {own}; DuckDB {other}.")

    def chunks(self) -> None:
        heading("job", "cost", "beside", "cost", "ratio")
        self.need("many")
        pairs = [
            (f"tsthin convert fleet.csv -f {f} --chunk-bytes 16MB -o chunks/", f"tsthin convert fleet.csv -o whole.{f}")
            for f in ("csv", "parquet")
        ]
        Path("tsthin.json").write_text('{"tableSamplers": [{"name": "s", "type": "timeBucket", "properties": {"numSegmentsPerDay": 1}}]}')
        subprocess.run(["tsthin", "index", "many"], check=True)
        for lines in [*pairs, ("tsthin sample --sampler s --list many", r"find many -printf '%s %T@\n'")]:
            own, base = self.measure(*lines)
            row(f"`{lines[0]}`", own, f"`{lines[1]}`", base, f"{own.seconds / base.seconds:.2f}x")

    def scale(self) -> None:
        heading("job", f"{self.rows:,} rows", f"{10 * self.rows:,} rows", "ratio")
        self.need("fleet.csv")
        self.need("tenfold.csv")
        for job in ("lttb -n 2000 --by device", JOBS["m4"], JOBS["resample"]):
            small, large = self.measure(f"tsthin {job} fleet.csv", f"tsthin {job} tenfold.csv")
            row(f"`{job}`", small, large, f"{large.seconds / small.seconds:.1f}x")
        Path("tiny.csv").write_text("time,value\n1,2\n")
        print(f"\nA run on one row: {self.measure('tsthin lttb -n 3 tiny.csv')[0]}.")


def measure_once(line: str) -> Cost:
    words = ["sh", "-c", line] if "|" in line else shlex.split(line)
    with open("stdout", "wb") as out:
        began = time.perf_counter()
        subprocess.run(["time", "--format=%M", "--output=peak", *words], stdout=out, check=True)
        return Cost(time.perf_counter() - began, int(Path("peak").read_text()) / 1024)


def row(*cells: str | Cost) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("tables", nargs="*", default=["peers", "shapes", "chunks", "scale"], help="peers, shapes, chunks, scale")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    folder = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tsthin" / f"bench-{options.rows}"
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    bench = Bench(options.rows, options.runs)
    tables = {"peers": bench.peers, "shapes": bench.shapes, "chunks": bench.chunks, "scale": bench.scale}
    if unknown := set(options.tables) - set(tables):
        parser.error(f"there is no table {unknown.pop()}")
    for table in options.tables:
        tables[table]()


if __name__ == "__main__":
    main()
