"""The jobs in ClickHouse, as the library chDB."""

import sql
from jobs import LTTB_POINTS, SAMPLE_ROWS, WEIGHT, Job

VERSION = sql.command("clickhouse", "select version() into outfile '/dev/stdout' append format TSV")
TYPES = {"timestamp": "DateTime64(3, \\'UTC\\')", "text": "String", "integer": "Int64", "float": "Float64"}
FORMATS = {"csv": "CSVWithNames", "ndjson": "JSONEachRow", "json": "JSONEachRow", "parquet": "Parquet"}
SETTINGS = [
    "date_time_input_format = 'basic'",  # The faster parser.
    "prefer_column_name_to_alias = 1",  # A mean keeps its column's name.
    "output_format_parquet_compression_method = 'zstd'",
]


def table(job: Job) -> str:
    columns = ", ".join(f"{name} {TYPES[kind]}" for name, kind in job.schema.columns.items())
    return f"file('{job.source}', {FORMATS[job.input_format]}, '{columns}')"


def by_window(job: Job, aggregates: list[str], source: str | None = None) -> str:
    start = f"time - time % {job.window_seconds}" if job.schema.has_epoch_time else f"toStartOf{job.window.title()}(time)"
    return f"select {', '.join([*job.schema.keys, f'{start} as start', *aggregates])} from {source or table(job)} group by all"


def m4(job: Job) -> str:
    corners = ["min(time)", "max(time)"]
    for name in job.schema.values:
        corners += [f"argMin({name}, time) as {name}_first", f"argMax({name}, time) as {name}_last"]
        corners += [f"min({name}) as {name}_min", f"argMin(time, {name})", f"max({name}) as {name}_max", f"argMax(time, {name})"]
    return by_window(job, corners)


def lttb(job: Job) -> str:
    points = f"select arrayJoin(largestTriangleThreeBuckets({LTTB_POINTS})(time, value)) as point from {table(job)}"
    return f"select point.1 as time, point.2 as value from ({points})"


def increase(job: Job) -> str:
    steps = [f"{name}, {name} - lagInFrame({name}, 1, {name}) over series as {name}_step" for name in job.schema.values]
    keys = ", ".join(job.schema.keys)
    series = f"partition by {keys} order by time rows 1 preceding"
    source = f"(select time, {keys}, {', '.join(steps)} from {table(job)} window series as ({series}))"
    return by_window(job, [f"sum(if({name}_step < 0, {name}, {name}_step)) as {name}" for name in job.schema.values], source)


def dedupe(job: Job) -> str:
    moved = " or ".join(f"{name} != lagInFrame({name}, 1, nan) over series" for name in job.schema.values)
    series = f"partition by {', '.join(job.schema.keys)} order by time rows 1 preceding"
    return f"select * from {table(job)} window series as ({series}) qualify {moved}"


def command(job: Job) -> list[str]:
    query = {
        "lttb": lttb(job),
        "m4": m4(job),
        "resample": by_window(job, [f"avg({name}) as {name}" for name in job.schema.values]),
        "increase": increase(job),
        "wmean": by_window(job, [f"avgWeighted({name}, toFloat64({WEIGHT})) as {name}" for name in job.schema.values]),
        "dedupe": dedupe(job),
        "sample": f"select * from {table(job)} order by rand() limit {SAMPLE_ROWS}",
        "sort": f"select * from {table(job)} order by time",
        "convert": f"select * from {table(job)}",
    }[job.task]
    settings = [*SETTINGS, f"output_format_json_array_of_rows = {int(job.output == 'json')}"]
    return sql.command("clickhouse", f"{query} into outfile '{job.result}' format {FORMATS[job.output]} settings {', '.join(settings)}")
