"""Makes the synthetic inputs. The same number of rows always gives the same files."""

import subprocess
from pathlib import Path

ISO = "timestampformat '%Y-%m-%dT%H:%M:%S.%gZ'"


def signal(period: int, noise: float, salt: int) -> str:
    return f"sin(i / {period}) + hash(i * 1000 + {salt}) % 1000 / 1000 * {noise}"


def fleet(rows: int, devices: int = 100) -> str:
    """Interleaved devices that each report once a second."""
    return f"""select timestamp '2026-01-01' + to_milliseconds(i * 10) as time, printf('unit-%04d', i % {devices}) as device,
        round(70 + 9 * ({signal(900_000, 0.1, 1)}), 2) as temp, round(990 + {signal(2_000_000, 0.2, 2)}, 3) as pressure,
        (1500 + 200 * ({signal(400_000, 0.1, 3)}))::bigint as rpm from range({rows}) numbers(i)"""


def recipes(rows: int) -> dict[str, tuple[str, str]]:
    """Maps each file to its query and its options."""
    single = f"select time, round(temp + pressure / 7, 4) as value from ({fleet(rows)})"
    quotes = f"""select time, device, 50 + hash((epoch(time) // 10)::bigint, device) % 500 / 100 as bid, round(bid + 0.05, 2) as ask
        from ({fleet(rows)})"""
    columns = ", ".join(f"round(70 + {signal(9000, 0.5, n)}, 2) as v{n}" for n in range(500))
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
        "wide.csv": (f"select timestamp '2026-01-01' + to_seconds(i) as time, {columns} from range({rows // 60}) numbers(i)", ISO),
        "million.csv": (fleet(rows, 1_000_000), ISO),
        "shuffled.csv": (f"from ({fleet(rows)}) order by hash(time)", ISO),
        "tenfold.csv": (fleet(10 * rows), ISO),
    }


def make(folder: Path, name: str, rows: int) -> Path:
    path = folder / name
    if path.exists():
        return path
    if name == "many":
        source = make(folder, "fleet.csv", rows)
        subprocess.run(["tsthin", "convert", source, "--chunk-rows", str(rows // 10_000), "-o", path], check=True)
        return path
    query, options = recipes(rows)[name]
    unfinished = folder / f"unfinished-{name}"
    subprocess.run(["duckdb", "-c", f"copy ({query}) to '{unfinished}' ({options})"], check=True, stdout=subprocess.DEVNULL)
    return unfinished.rename(path)
