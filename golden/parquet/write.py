"""Writes the files that golden/metadata.txtar reads. Run it in this folder, with pandas, pyarrow, Polars and DuckDB."""

from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq


def path(name):
    file = Path(f"{name}.parquet")
    file.parent.mkdir(exist_ok=True)
    return str(file)


def arrow(name, metadata=None, **columns):
    pq.write_table(pa.table(columns, metadata=metadata), path(name))


def ordered(name, values, categories):
    frame = pd.DataFrame({"time": range(len(values)), "level": pd.Categorical(values, categories, ordered=True)})
    frame.assign(v=1.5).to_parquet(path(name))


def indexed(name, index):
    pd.DataFrame({"time": [1, 3, 2], "v": [1.5, 3.5, 2.5]}, index=index).to_parquet(path(name))


def geometries(name, rows):
    duckdb.sql(f"copy (select time, shape::geometry as shape from (values {rows}) t(time, shape)) to '{path(name)}'")


arrow("units/s", time=[1], wait=pa.array([90], pa.duration("s")))
arrow("units/ms", time=[2], wait=pa.array([90_000], pa.duration("ms")))
arrow("units/bare", time=[3], wait=[90])
arrow("units/null", time=[4], wait=[None])
arrow("widths/8", {"site": "north", "rig": "r1"}, n=pa.array([1], pa.int8()))
arrow("widths/32", {"site": "south", "rig": "r1"}, n=pa.array([1000], pa.int32()))

ordered("levels/three", ["high", "low"], ["low", "mid", "high"])
ordered("levels/top", ["top"], ["none", "low", "high", "top"])
ordered("levels/reversed", ["low"], ["high", "low"])
arrow("levels/text", time=[5], level=["odd"])
pl.DataFrame({"level": pl.Series(["peak"], dtype=pl.Enum(["high", "peak"]))}).write_parquet(path("levels/enum"))
for letter in "ab":
    pd.DataFrame({"k": pd.Categorical(f"{letter}{i}" for i in range(100))}).to_parquet(path(f"hundreds/{letter}"))

indexed("index/named", pd.RangeIndex(100, 103, name="shot"))
indexed("index/stored", pd.Index([7, 9, 20], name="shot"))
indexed("index/other", pd.RangeIndex(3, name="run"))
indexed("index/unnamed", pd.RangeIndex(100, 103))
pd.DataFrame([[1.0, 2.0]]).to_parquet(path("index/numbered"))

geometries("geo/a", "(1, 'POINT(1 2)'), (2, 'LINESTRING(0 0, 5 5)')")
geometries("geo/b", "(3, 'POINT(9 9)')")
table = pq.read_table(path("geo/b"))
geo = pq.read_metadata(path("geo/b")).metadata[b"geo"]
projected = geo.replace(b'"encoding"', b'"crs":{"id":{"authority":"EPSG","code":3857}},"encoding"')
arrow("geo/projected", {"geo": projected}, time=table["time"], shape=table["shape"])

sound = Path(path("units/s")).read_bytes()
schema = pq.read_metadata(path("units/s")).metadata[b"ARROW:schema"]
Path(path("units/damaged")).write_bytes(sound.replace(schema, schema[:60].ljust(len(schema), b"/")))
