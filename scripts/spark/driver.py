"""Runs tsthin on a Spark cluster. Each series goes whole to one task, so the rows are those of a single run.

spark-submit driver.py parquet fleet/ small/ m4 --size 1h --by device
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from pyspark import SparkFiles
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

COMMANDS = ["lttb", "m4", "minmax", "resample", "dedupe", "sample", "convert"]
# Spark does the reading and writing, and no task sees the whole input.
REFUSED = """-o --output -f --format --compress --type --chunk-rows --chunk-bytes --split-by --split-every --stream --shard
    --files --list --sampler --file-column --input-format -d --delimiter --skip --no-header --encoding""".split()
# The flags that decide what the columns hold.
READING = "--by --time --time-format --time-unit --date-order --input-tz --ambiguous --decimal --null".split()
NULL_WORDS = ["null", "na", "n/a", "#n/a", "none", "\\n"]
RFC_4180 = {"header": "true", "escape": '"', "ignoreLeadingWhiteSpace": "false", "ignoreTrailingWhiteSpace": "false"}
PROBE_ROWS = 1000


@dataclass(frozen=True)
class Call:
    """A tsthin command line, and the format in which partitions are handed to it."""

    binary: str
    format: str
    words: tuple[str, ...]

    def run(self, batches: Iterable[pa.RecordBatch], schema: pa.Schema, folder: Path) -> Path:
        """Goes through files, which let tsthin start over at any size."""
        source, result = folder / f"partition.{self.format}", folder / f"result.{self.format}"
        writer_type = pyarrow.csv.CSVWriter if self.format == "csv" else pyarrow.parquet.ParquetWriter
        with writer_type(source, schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
        command = [SparkFiles.get(self.binary), self.words[0], source.name, *self.words[1:]]
        if self.words[0] != "check":
            command += ["-o", result.name]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(f"{done.stderr.strip()} (exit {done.returncode})")
        print(done.stderr, end="", file=sys.stderr)
        if self.words[0] == "check":
            result.write_text(done.stdout)
        return result

    def open(self, result: Path) -> pa.RecordBatchReader:
        if self.format == "parquet":
            file = pyarrow.parquet.ParquetFile(result)
            return pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())
        parsing = pyarrow.csv.ParseOptions(newlines_in_values=True)
        as_text = dict.fromkeys(pyarrow.csv.open_csv(result, parse_options=parsing).schema.names, pa.string())
        converting = pyarrow.csv.ConvertOptions(column_types=as_text, strings_can_be_null=True, null_values=[""])
        return pyarrow.csv.open_csv(result, parse_options=parsing, convert_options=converting)


def parse() -> tuple[argparse.Namespace, argparse.Namespace]:
    """Returns the driver's own arguments, and those of tsthin's that it has to know."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", default=shutil.which("tsthin"), help="the tsthin to send to the workers (default: from PATH)")
    parser.add_argument("--partitions", type=int, help="how many tasks (default: spark.sql.shuffle.partitions)")
    parser.add_argument("format", choices=["csv", "parquet"])
    parser.add_argument("input")
    parser.add_argument("output", help="a folder that does not exist yet")
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="tsthin's, with --by")
    own = parser.parse_args()

    known = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    short = {"--by": ["-g"], "--time": ["-t"], "--values": ["-y"]}
    for flag in [*READING, "--values", "--layout", "--width", "-n", "--from", "--to"]:
        known.add_argument(flag, *short.get(flag, []), action="append", default=[])
    known.add_argument("--no-time", action="store_true")
    known.add_argument(*REFUSED, dest="refused", nargs="?", const="given")
    flags, _ = known.parse_known_args(own.flags)
    if own.binary is None:
        parser.error("tsthin is not on the PATH; give --binary")
    if not flags.by:
        parser.error("give --by: the work is divided by series")
    if flags.refused is not None:
        parser.error("Spark reads and writes the data, so tsthin takes none of " + " ".join(REFUSED))
    if own.command in ("m4", "minmax") and (flags.width or flags.n) and not (getattr(flags, "from") and flags.to):
        parser.error("--width and -n cut the range of the whole input, which no task sees; give --from and --to")
    return own, flags


def key_of(name: str, nulls: list[str]) -> Column:
    """Whatever tsthin may take for one key hashes alike. That more does is harmless."""
    text = F.lower(F.btrim(F.col("`" + name.replace("`", "``") + "`").cast("string"), F.lit(" \t")))
    missing = text.isin([*NULL_WORDS, "", *map(str.lower, nulls)])
    for token in nulls:
        missing |= text.try_cast("double") == F.lit(token).try_cast("double")
    return F.when(missing, F.lit(None)).otherwise(text)


def settle_columns(call: Call, flags: argparse.Namespace, keys: list[str], probe: pa.Table, folder: Path) -> Call:
    """Names the time and value columns that the start of the input shows, lest each partition find its own."""
    needs_values = call.words[0] in ("lttb", "m4", "minmax", "resample") and not flags.values and flags.layout != ["windows"]
    if not needs_values:
        return call
    reading = [f"{flag}={value}" for flag in READING for value in getattr(flags, flag[2:].replace("-", "_"))]
    check = replace(call, words=("check", "--json", "--fail-on=none", *reading, *["--no-time"] * flags.no_time))
    report = json.loads(check.run(probe.to_batches(), probe.schema, folder).read_text())
    taken = [str(report["time_column"]).lower(), *(key.lower() for key in keys)]
    added = [f"--values={c['name']}" for c in report["columns"] if c["type"] == "number" and c["name"].lower() not in taken]
    if report["time_column"] and not flags.time:
        added.append(f"--time={report['time_column']}")
    return replace(call, words=(*call.words, *added))


def thin(table: DataFrame, call: Call, flags: argparse.Namespace, partitions: int) -> DataFrame:
    keys = [name for listed in flags.by for name in ([listed] if listed in table.columns else listed.split(","))]
    probe = table.limit(PROBE_ROWS).toArrow()
    with tempfile.TemporaryDirectory() as folder:
        call = settle_columns(call, flags, keys, probe, Path(folder))
        schema = call.open(call.run(probe.to_batches(), probe.schema, Path(folder))).schema

    def pipe(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rest = iter(batches)
        if (first := next(rest, None)) is None:
            return
        with tempfile.TemporaryDirectory() as folder:
            for batch in call.open(call.run(chain([first], rest), first.schema, Path(folder))):
                yield batch.cast(schema)

    # Ties, duplicates and samples depend on the order of the input, which a shuffle loses.
    place = F.struct(F.col("_metadata.file_path"), F.col("_metadata.file_block_start"), F.monotonically_increasing_id())
    placed = table.withColumn("_tsthin_place", place).repartition(partitions, *(key_of(key, flags.null) for key in keys))
    return placed.sortWithinPartitions("_tsthin_place").drop("_tsthin_place").mapInArrow(pipe, from_arrow_schema(schema, True))


def main() -> None:
    own, flags = parse()
    spark = SparkSession.builder.appName("tsthin").getOrCreate()
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")  # The default, INT96, cannot say that it is UTC.
    spark.sparkContext.addFile(own.binary)
    options = RFC_4180 if own.format == "csv" else {}
    table = spark.read.options(**options, multiLine=True, mode="FAILFAST", enforceSchema=False).load(own.input, own.format)
    call = Call(Path(own.binary).name, own.format, (own.command, *own.flags))
    partitions = own.partitions or int(str(spark.conf.get("spark.sql.shuffle.partitions")))
    thin(table, call, flags, partitions).write.options(**options).save(own.output, own.format)


if __name__ == "__main__":
    main()
