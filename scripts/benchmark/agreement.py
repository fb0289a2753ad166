"""Checks that a peer's result is tsthin's, so that no lead is over a wrong query."""

import math

import peer_polars
import polars as pl
from jobs import Job

Digest = dict[str, float]

TYPES = peer_polars.TYPES | {"timestamp": pl.Datetime("ms")}


def scan_result(job: Job) -> pl.LazyFrame:
    if job.output == "parquet":
        return pl.scan_parquet(job.result)
    if job.output == "ndjson":
        return pl.scan_ndjson(job.result, schema=dict.fromkeys(job.schema.values, pl.Float64))
    if job.output == "json":
        return pl.read_json(job.result, schema=dict.fromkeys(job.schema.values, pl.Float64)).lazy()
    return pl.scan_csv(job.result, infer_schema=False)


def digest(job: Job, result: pl.LazyFrame) -> Digest:
    """Counts the rows, and sums each column of values."""
    names = job.schema.values
    if job.task == "m4":
        names = [f"{name}_{corner}" for name in names for corner in ("first", "last", "min", "max")]
    values = pl.col(names).cast(pl.Float64)
    if job.task == "sort":
        values *= pl.int_range(pl.len())  # This makes the sums depend on the order.
    # A sample is random, and implementations of LTTB draw their buckets differently.
    sums = [] if job.task in ("sample", "lttb") else [values.sum()]
    return result.select(pl.len().alias("rows"), *sums).collect().row(0, named=True)


def own_digest(job: Job) -> Digest:
    """The digest of the result that tsthin has just written."""
    if job.task != "m4":
        return digest(job, scan_result(job))
    # tsthin writes the kept rows, and the peers a row for each window. The kept rows have the same corners as all rows.
    kept = pl.scan_csv(job.result, schema={name: TYPES[kind] for name, kind in job.schema.columns.items()})
    return digest(job, peer_polars.m4(job, kept))


def check(job: Job, peer: str, expected: Digest) -> None:
    """Ends the program unless the result that the peer has just written has this digest."""
    for name, found in digest(job, scan_result(job)).items():
        tolerance = 0 if name == "rows" else 1e-10  # The order of addition changes a sum's last digits.
        if not math.isclose(found, expected[name], rel_tol=tolerance):
            raise SystemExit(f"{job.title} on {job.input}: {name} comes to {found} in {peer}, but to {expected[name]} in tsthin")
