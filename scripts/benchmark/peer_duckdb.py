"""The jobs in DuckDB."""

import sql
from jobs import SAMPLE_ROWS, WEIGHT, Job

VERSION = sql.command("duckdb", "copy (select ltrim(version(), 'v')) to '/dev/stdout' (format csv, header false)")
TYPES = {"timestamp": "timestamp", "text": "varchar", "integer": "bigint", "float": "double"}
OPTIONS = {"csv": "format csv", "ndjson": "format json", "json": "format json, array true", "parquet": "format parquet, compression zstd"}


def table(job: Job) -> str:
    columns = {name: TYPES[kind] for name, kind in job.schema.columns.items()}
    return {
        "csv": f"read_csv('{job.source}', columns = {columns}, header = true, auto_detect = false)",
        "ndjson": f"read_ndjson('{job.source}', columns = {columns})",
        "parquet": f"read_parquet('{job.source}')",
    }[job.input_format]


def by_window(job: Job, aggregates: list[str], source: str | None = None) -> str:
    start = f"time - time % {job.window_seconds}" if job.schema.has_epoch_time else f"date_trunc('{job.window}', time)"
    return f"select {', '.join([*job.schema.keys, f'{start} as start', *aggregates])} from {source or table(job)} group by all"


def m4(job: Job) -> str:
    corners = ["min(time)", "max(time)"]
    for name in job.schema.values:
        corners += [f"min_by({name}, time) as {name}_first", f"max_by({name}, time) as {name}_last"]
        corners += [f"min({name}) as {name}_min", f"min_by(time, {name})", f"max({name}) as {name}_max", f"max_by(time, {name})"]
    return by_window(job, corners)


def increase(job: Job) -> str:
    steps = [f"{name}, {name} - lag({name}) over series as {name}_step" for name in job.schema.values]
    keys = ", ".join(job.schema.keys)
    source = f"(select time, {keys}, {', '.join(steps)} from {table(job)} window series as (partition by {keys} order by time))"
    return by_window(job, [f"sum(if({name}_step < 0, {name}, {name}_step)) as {name}" for name in job.schema.values], source)


def dedupe(job: Job) -> str:
    moved = " or ".join(f"{name} is distinct from lag({name}) over series" for name in job.schema.values)
    return f"from {table(job)} window series as (partition by {', '.join(job.schema.keys)} order by time) qualify {moved}"


def command(job: Job) -> list[str] | None:
    if job.task == "lttb":
        return None
    query = {
        "m4": m4(job),
        "resample": by_window(job, [f"avg({name}) as {name}" for name in job.schema.values]),
        "increase": increase(job),
        "wmean": by_window(job, [f"weighted_avg({name}, {WEIGHT}) as {name}" for name in job.schema.values]),
        "dedupe": dedupe(job),
        "sample": f"from {table(job)} using sample {SAMPLE_ROWS} rows",
        "sort": f"from {table(job)} order by time",
        "convert": f"from {table(job)}",
    }[job.task]
    return sql.command("duckdb", f"copy ({query}) to '{job.result}' ({OPTIONS[job.output]})")
