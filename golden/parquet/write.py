"""Writes the files that golden/metadata.txtar and oddities.txtar read. Run it in this folder, with pandas, pyarrow, Polars and DuckDB."""

import base64
import gzip
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as pe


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

# These are for golden/oddities.txtar.
arrow("odd/ms", time=[1], seen=pa.array([1500], pa.timestamp("ms", "Europe/Paris")))
arrow("odd/ns", time=[2], seen=pa.array([-7], pa.timestamp("ns", "Europe/Paris")))
arrow("odd/never", time=[3], seen=pa.array([253_402_214_400_000_000], pa.timestamp("us", "UTC")))
arrow("odd/local", time=[4], seen=pa.array([1], pa.timestamp("us")))
pq.write_table(pa.table({"time": pa.array([0, 3600], pa.timestamp("s")), "v": [1, 2]}), path("odd/spark"),
               use_deprecated_int96_timestamps=True, store_schema=False)
pq.write_table(pa.table({"time": range(100), "s": ["a"] * 99 + ["a" * (6 << 20)]}), path("odd/long-cell"),
               compression="brotli", write_statistics=False)
pq.write_table(pa.table({"time": [0], "s": [["a" * 1024] * 6000]}), path("odd/long-list"),
               compression="brotli", write_statistics=False, use_dictionary=False)
arrow("odd/elapsed", time=pa.array([0, 1500, 61_000], pa.duration("ms")), v=[1, 2, 4],
      wait=pa.array([-250_000, None, 90_000_001], pa.duration("us")), laps=pa.array([[1], [], [2, 30]], pa.list_(pa.duration("s"))))


class KeysInTheClear(pe.KmsClient):
    def wrap_key(self, key, name):
        return base64.b64encode(key)


for name, is_plain in [("odd/sealed", False), ("odd/signed", True)]:
    keys = pe.EncryptionConfiguration(footer_key="f", column_keys={"c": ["v"]}, plaintext_footer=is_plain)
    properties = pe.CryptoFactory(lambda _: KeysInTheClear()).file_encryption_properties(pe.KmsConnectionConfig(), keys)
    pq.write_table(pa.table({"time": [1], "v": [2]}), path(name), encryption_properties=properties)

# No writer here leaves a value out, so the item's two bytes of it become the end of a longer key.
with pq.ParquetWriter(path("odd/bare-key"), pa.schema({"time": pa.int64()}), store_schema=False) as writer:
    writer.write_table(pa.table({"time": [1]}))
    writer.add_key_value_metadata({"flag": ""})
valued = Path(path("odd/bare-key")).read_bytes()
assert b"\x04flag\x18\x00" in valued
Path(path("odd/bare-key")).write_bytes(valued.replace(b"\x04flag\x18\x00", b"\x06flagon"))

Path("odd/padded.gz").write_bytes(gzip.compress(b"time,v\n1,2\n", mtime=0).ljust(512, b"\0"))
Path("odd/dos.txt").write_bytes("time,°C\n1,2\n".encode("cp850"))
Path("odd/long.zst").write_bytes(b"\x28\xb5\x2f\xfd\x00\x88\x59\x00\x00time,v\n1,2\n")  # a window of 128 MiB
