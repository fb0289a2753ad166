"""The jobs in Polars. Run as a program, it does the job with the given index."""

import sys

import polars as pl
from jobs import JOBS, LTTB_POINTS, SAMPLE_ROWS, WEIGHT, Job

VERSION = [sys.executable, "-c", "import polars; print(polars.__version__)"]
TYPES = {"timestamp": pl.String(), "text": pl.String(), "integer": pl.Int64(), "float": pl.Float64()}


def command(job: Job) -> list[str]:
    return [sys.executable, __file__, str(JOBS.index(job))]


def scan(job: Job) -> pl.LazyFrame:
    if job.input_format == "parquet":
        return pl.scan_parquet(job.source)
    schema = {name: TYPES[kind] for name, kind in job.schema.columns.items()}
    if job.input_format == "ndjson":
        table = pl.scan_ndjson(job.source, schema=schema)
    else:
        table = pl.scan_csv(sys.stdin.buffer.read() if job.piped else job.source, schema=schema)
    if job.schema.has_epoch_time:
        return table
    # A format of fixed width is several times as fast as the readers' own parsing.
    return table.with_columns(pl.col("time").str.to_datetime("%Y-%m-%dT%H:%M:%S.%3f", time_unit="ms", cache=False))


def by_window(job: Job, table: pl.LazyFrame, aggregates: list[pl.Expr]) -> pl.LazyFrame:
    time = pl.col("time")
    start = time - time % job.window_seconds if job.schema.has_epoch_time else time.dt.truncate(f"{job.window_seconds}s")
    return table.group_by(*job.schema.keys, start=start).agg(aggregates)


def m4(job: Job, table: pl.LazyFrame) -> pl.LazyFrame:
    time = pl.col("time")
    corners = [time.min().alias("first"), time.max().alias("last")]
    for name in job.schema.values:
        value = pl.col(name)
        corners += [value.min_by(time).alias(f"{name}_first"), value.max_by(time).alias(f"{name}_last")]
        corners += [value.min().alias(f"{name}_min"), time.min_by(value).alias(f"{name}_min_time")]
        corners += [value.max().alias(f"{name}_max"), time.max_by(value).alias(f"{name}_max_time")]
    return by_window(job, table, corners)


def increase(job: Job, table: pl.LazyFrame) -> pl.LazyFrame:
    steps = table.with_columns(pl.col(job.schema.values).diff().over(job.schema.keys).name.suffix("_step"))
    rises = [pl.when(pl.col(f"{name}_step") < 0).then(name).otherwise(f"{name}_step") for name in job.schema.values]
    return by_window(job, steps.with_columns(rises), [pl.sum(*job.schema.values)])


def lttb(table: pl.DataFrame) -> pl.DataFrame:
    """Polars has no LTTB, so it only loads the data for a loop over numpy arrays."""
    ticks = table["time"].to_physical()
    times = (ticks - ticks[0]).cast(pl.Float64).to_numpy()
    values = table["value"].to_numpy()
    edges = [bucket * (len(times) - 2) // (LTTB_POINTS - 2) + 1 for bucket in range(LTTB_POINTS - 1)] + [len(times)]
    kept = [0]
    for start, end, beyond in zip(edges, edges[1:], edges[2:], strict=False):
        time = times[kept[-1]]
        value = values[kept[-1]]
        run = times[end:beyond].mean() - time
        rise = values[end:beyond].mean() - value
        areas = abs(run * (values[start:end] - value) - rise * (times[start:end] - time))
        kept.append(start + int(areas.argmax()))
    return table[[*kept, len(times) - 1]]


def query(job: Job) -> pl.LazyFrame:
    table = scan(job)
    match job.task:
        case "lttb":
            return lttb(table.collect()).lazy()
        case "m4":
            return m4(job, table)
        case "resample":
            return by_window(job, table, [pl.mean(*job.schema.values)])
        case "increase":
            return increase(job, table)
        case "wmean":
            weight = pl.col(WEIGHT)
            return by_window(job, table, [(pl.col(name) * weight).sum() / weight.sum() for name in job.schema.values])
        case "dedupe":
            moved = [pl.col(name).ne_missing(pl.col(name).shift(1).over(job.schema.keys)) for name in job.schema.values]
            return table.filter(pl.any_horizontal(moved))
        case "sample":
            return table.collect().sample(SAMPLE_ROWS, seed=0).lazy()
        case "sort":
            return table.sort("time")
        case "convert":
            return table


def run(job: Job) -> None:
    match job.output:
        case "csv":
            query(job).sink_csv(job.result)
        case "ndjson":
            query(job).sink_ndjson(job.result)
        case "json":
            query(job).collect().write_json(job.result)
        case "parquet":
            query(job).sink_parquet(job.result, compression="zstd")


if __name__ == "__main__":
    run(JOBS[int(sys.argv[1])])
