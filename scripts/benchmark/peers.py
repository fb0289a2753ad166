"""The jobs in DuckDB and Polars. They are told the types, and check neither order nor duplicates."""

import sys

import numpy as np
import polars as pl
import pyarrow.csv

READINGS = ["temp", "pressure", "rpm"]


def duckdb(job: str, path: str) -> list[str]:
    source = f"'{path}'"
    if ".csv" in path:
        source = f"read_csv({source}, types = {{time: timestamp}})"
    elif ".ndjson" in path:
        source = f"read_json({source}, columns = {{time: timestamp, device: text, temp: double, pressure: double, rpm: bigint}})"
    corners = [f"min_by({c}, time), max_by({c}, time), min({c}), min_by(time, {c}), max({c}), max_by(time, {c})" for c in READINGS]
    queries = {
        "m4": f"from {source} select device, date_trunc('hour', time), min(time), max(time), {', '.join(corners)} group by 1, 2",
        "resample": f"from {source} select device, date_trunc('minute', time), avg(columns({READINGS})) group by 1, 2",
        "dedupe": f"from {source} qualify (bid, ask) is distinct from lag((bid, ask)) over (partition by device order by time)",
        "sample": f"from {source} using sample 10000 rows (reservoir, 0)",
        "sort": f"from {source} order by time",
    }
    return ["duckdb", "-c", f"copy ({queries[job]}) to '/dev/stdout' (format csv)"]


def polars(job: str, path: str) -> list[str]:
    return [sys.executable, __file__, job, path]


def load(path: str) -> pl.LazyFrame:
    if ".csv" in path:  # Arrow's reader is the faster one for these times.
        return pl.DataFrame(pyarrow.csv.read_csv(path)).lazy()
    if ".ndjson" in path:
        return pl.scan_ndjson(path).with_columns(pl.col("time").str.to_datetime("%Y-%m-%dT%H:%M:%S%.fZ"))
    return pl.scan_parquet(path)


def lttb(table: pl.DataFrame, points: int) -> pl.DataFrame:
    ticks = table["time"].to_physical()
    times, values = (ticks - ticks[0]).cast(pl.Float64).to_numpy(), table["value"].to_numpy()
    edges = [*(np.arange(points - 1) * (len(times) - 2) // (points - 2) + 1), len(times)]
    kept = [0]
    for start, end, beyond in zip(edges, edges[1:], edges[2:], strict=False):
        time, value = times[kept[-1]], values[kept[-1]]
        run, rise = times[end:beyond].mean() - time, values[end:beyond].mean() - value
        kept.append(int(start + np.abs(run * (values[start:end] - value) - rise * (times[start:end] - time)).argmax()))
    return table[[*kept, len(times) - 1]]


def run(job: str, table: pl.LazyFrame) -> pl.DataFrame:
    time = pl.col("time")
    if job == "lttb":
        return lttb(table.collect(), 2000)
    if job == "sample":
        return table.collect().sample(10_000, seed=0)
    if job == "resample":
        return table.group_by("device", time.dt.truncate("1m")).agg(pl.mean(*READINGS)).collect(engine="streaming")
    if job == "dedupe":
        moved = [pl.col(name).ne_missing(pl.col(name).shift(1).over("device")) for name in ("bid", "ask")]
        return table.filter(moved[0] | moved[1]).collect()
    corners = [time.min(), time.max()]
    for c in map(pl.col, READINGS):
        corners += [c.first(), c.last(), c.min(), time.get(c.arg_min()), c.max(), time.get(c.arg_max())]
    return table.group_by("device", time.dt.truncate("1h")).agg(**{f"c{n}": corner for n, corner in enumerate(corners)}).collect()


if __name__ == "__main__":
    run(sys.argv[1], load(sys.argv[2])).write_csv(sys.stdout.buffer)
