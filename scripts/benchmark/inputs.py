"""Makes the synthetic inputs, and keeps them between runs. The same number of rows always gives the same files."""

import gzip
import itertools
import os
import shutil
import subprocess
import zlib
from pathlib import Path

import sql

ISO = "timestampformat '%Y-%m-%dT%H:%M:%S.%g'"
START = "timestamp '2026-01-01'"
WIDE_COLUMNS = 500
PIECES = 2000
CHUNKS = 10_000
LINE_SHAPES = ("walk", "noise", "flat")


def signal(period: int, noise: float, salt: int) -> str:
    return f"sin(i / {period}) + hash(i * 1000 + {salt}) % 1000 / 1000 * {noise}"


def fleet(rows: int, devices: int = 100, time: str = "to_milliseconds(i * 10)") -> str:
    """Devices that take turns. By default, each reports once a second."""
    return f"""select {START} + {time} as time, printf('unit-%04d', i % {devices}) as device,
        round(70 + 9 * ({signal(900_000, 0.1, 1)}), 2) as temp, round(990 + {signal(2_000_000, 0.2, 2)}, 3) as pressure,
        (1500 + 200 * ({signal(400_000, 0.1, 3)}))::bigint as rpm from range({rows}) numbers(i)"""


def scrapes(rows: int) -> str:
    """Twenty gauges on each of 500 hosts. They report every 15 seconds, each time in another order, with floats of full length."""
    return f"""select epoch({START})::bigint + i // 10000 * 15 as time, printf('node-%03d', i % 500) as host,
        printf('gauge_%02d', i // 500 % 20) as gauge, 2 + {signal(700_000, 0.7, 4)} as value
        from range({rows}) numbers(i) order by time, hash(i)"""


def line(rows: int, shape: str, series: int) -> str:
    """One value column, in which the series take turns."""
    step = "(hash(i) % 2001 / 1000 - 1)"
    value = {"walk": f"sum({step}) over (partition by i % {series} order by i)", "noise": step, "flat": "7"}[shape]
    return f"""select {START} + to_milliseconds(i * 10) as time, printf('unit-%04d', i % {series}) as device,
        round({value}, 3) as value from range({rows}) numbers(i) order by i"""


def large_rows(rows: int) -> int:
    """By default, these make 500 MB."""
    return rows * 19 // 10


def recipes(rows: int) -> dict[str, tuple[str, str]]:
    """Maps each file to its query and its options."""
    single = f"select time, round(temp + pressure / 7, 4) as value from ({fleet(rows)})"
    quotes = f"""select time, device, 50 + hash((epoch(time) // 10)::bigint, device) % 500 / 100 as bid, round(bid + 0.05, 2) as ask
        from ({fleet(rows)})"""
    columns = ", ".join(f"round(70 + {signal(9000, 0.5, n)}, 2) as v{n}" for n in range(WIDE_COLUMNS))
    ten = ", ".join(f"{signal(9000, 0.5, n)} + hash(i, {n}) / 2 ** 74 as v{n}" for n in range(10))
    arrival = "time + to_seconds(if(hash(time) % 1000 = 0, 20, 0))"
    parquet = "format parquet, compression snappy, row_group_size 500000"
    return {
        "single.csv": (single, ISO),
        "single.parquet": (single, parquet),
        "fleet.csv": (fleet(rows), ISO),
        "fleet.csv.zst": (fleet(rows), ISO),
        "fleet.parquet": (fleet(rows), parquet),
        "fleet.ndjson": (fleet(rows // 2), "format json, " + ISO),
        "quotes.csv": (f"select * replace (round(bid, 2) as bid) from ({quotes})", ISO),
        "quoted.csv": (fleet(rows), "force_quote *, " + ISO),
        "scrapes.csv": (scrapes(rows), "format csv"),
        "scrapes.parquet": (scrapes(rows), parquet),
        "million.csv": (fleet(rows, devices=1_000_000, time="to_minutes(i // 1000000)"), ISO),
        "late.csv": (f"from ({fleet(rows)}) order by {arrival}, time", ISO),
        "newest.csv": (f"from ({fleet(rows)}) order by time desc", ISO),
        "shuffled.csv": (f"from ({fleet(rows)}) order by hash(time)", ISO),
        "shuffled.parquet": (f"from ({fleet(rows)}) order by hash(time)", parquet),
        "wide.csv": (f"select {START} + to_seconds(i) as time, {columns} from range({rows // 60}) numbers(i)", ISO),
        "large.csv": (fleet(large_rows(rows)), ISO),
        "ten.parquet": (f"select {START} + to_seconds(i) as time, {ten} from range({rows // 2}) numbers(i)", parquet),
        "tenfold.csv": (fleet(10 * rows), ISO),
        **{f"{shape}-{series}.csv": (line(2 * rows, shape, series), ISO) for shape in LINE_SHAPES for series in (1, 100)},
    }


def folder(rows: int) -> Path:
    """The name depends on the recipes, so that a changed one never meets its old file."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    version = zlib.crc32(repr((recipes(rows), PIECES, CHUNKS)).encode())
    path = cache / "tsthin" / f"bench-{rows}-{version:08x}"
    path.mkdir(parents=True, exist_ok=True)
    return path


def names(rows: int) -> list[str]:
    return [*recipes(rows), "gzipped", "pieces", "crumbs", "many"]


def make(name: str, rows: int) -> Path:
    path = folder(rows) / name
    if path.exists():
        return path
    unfinished = path.with_name(f"unfinished-{name}")
    if unfinished.is_dir():
        shutil.rmtree(unfinished)
    if name == "gzipped":
        split(make("fleet.csv", rows), rows, unfinished, compress=True)
    elif name == "pieces":
        split(make("large.csv", rows), large_rows(rows), unfinished, compress=False)
    elif name == "crumbs":
        split(make("large.csv", rows), large_rows(rows) // 5, unfinished, compress=False)
    elif name == "many":
        source = make("fleet.csv", rows)
        subprocess.run(["tsthin", "convert", "-q", source, "--chunk-rows", str(rows // CHUNKS), "-o", unfinished], check=True)
    else:
        query, options = recipes(rows)[name]
        subprocess.run(sql.command("duckdb", f"copy ({query}) to '{unfinished}' ({options})"), check=True, stdout=subprocess.DEVNULL)
    return unfinished.rename(path)


def split(source: Path, rows: int, target: Path, compress: bool) -> None:
    target.mkdir()
    with source.open("rb") as lines:
        header = next(lines)
        for number in range(PIECES):
            count = rows * (number + 1) // PIECES - rows * number // PIECES
            text = header + b"".join(itertools.islice(lines, count))
            if compress:
                (target / f"{number:04}.csv.gz").write_bytes(gzip.compress(text, compresslevel=6, mtime=0))
            else:
                (target / f"{number:04}.csv").write_bytes(text)


def preload(name: str, rows: int) -> int:
    """Makes an input, reads it into the page cache, and returns its size."""
    path = make(name, rows)
    size = 0
    for file in path.iterdir() if path.is_dir() else [path]:
        with file.open("rb") as stream:
            while block := stream.read(1 << 20):
                size += len(block)
    return size
