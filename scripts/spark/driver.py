"""Runs tsthin on a Spark cluster. Each series goes whole to one task, so the rows are those of a single run.

spark-submit driver.py parquet fleet/ small/ m4 --size 1h --by device

tsthin works out from the data what the columns hold. So that all tasks come to the same answer, each also gets the rows
that decide it, whatever their series. What a task makes of the series of other tasks is dropped.
"""

import argparse
import json
import re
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
REFUSED = """-o --output -f --format --compress --type --chunk-rows --chunk-bytes --split-by --split-every --replace --stream --shard
    --files --list --sampler --file-column --input-format -d --delimiter --skip --no-header --encoding""".split()
# The flags that decide what the columns hold.
READING = "--by --values --time --time-format --time-unit --date-order --input-tz --ambiguous --decimal --null".split()
SHORT = {"--by": ["-g"], "--time": ["-t"], "--values": ["-y"], "--agg": ["-a"]}
NULL_WORDS = ["null", "na", "n/a", "#n/a", "none", "\\n"]
RFC_4180 = {"header": "true", "escape": '"', "ignoreLeadingWhiteSpace": "false", "ignoreTrailingWhiteSpace": "false"}
PLACE = "_tsthin_place"
LABEL = "_tsthin_label"
# tsthin probes 1,000 rows. The rest makes up for lines that it does not count, such as units.
PROBE_ROWS = 1100
# Where the probe leaves a doubt, tsthin reads on to the first cell that looks like one of these.
CLUES = {
    "a value": r"(?i)^(?!(" + "|".join(map(re.escape, NULL_WORDS)) + r")$).",
    "a number": r"^[-+]?\.?\d[\d.,]*([eE][-+]?\d+)?$",
    "a point or comma that may separate thousands": r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$",
    "a point that shows the decimal mark": r"^[-+]?(?![1-9]\d{0,2}\.\d{3}$)[\d.,]*\.\d+([eE][-+]?\d+)?$",
    "a comma that shows the decimal mark": r"^[-+]?(?![1-9]\d{0,2},\d{3}$)[\d.,]*,\d+([eE][-+]?\d+)?$",
    "a date with the day first": r"^(1[3-9]|[23]\d)[/-]\d\d?[/-]",
    "a date with the month first": r"^\d\d?[/-](1[3-9]|[23]\d)[/-]",
    "a time with an offset": r"(?i):\d\d([.,]\d+)?( ?[AP]M)? ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$",
}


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
            # A task may be left with no rows while others have some.
            command += ["-o", result.name, "--allow-empty"]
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


def join_values(words: list[str], flags: list[str]) -> Iterator[str]:
    """Joins each of these flags to its value, or argparse would take one such as -05:00 for a flag."""
    rest = iter(words)
    for word in rest:
        yield f"{word}={next(rest, '')}" if word in flags else word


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
    with_values: list[str] = []
    for flag in [*READING, "--agg", "--layout", "--width", "-n", "--from", "--to", "--per", "--on-duplicate", "--start-date"]:
        with_values += known.add_argument(flag, *SHORT.get(flag, []), action="append", default=[]).option_strings
    known.add_argument("--no-time", action="store_true")
    known.add_argument("--sort", action="store_true")
    known.add_argument(*REFUSED, dest="refused", nargs="?", const="given")
    flags, _ = known.parse_known_args(list(join_values(own.flags, with_values)))
    if own.binary is None:
        parser.error("tsthin is not on the PATH; give --binary")
    if not flags.by:
        parser.error("give --by: the work is divided by series")
    if flags.refused is not None:
        parser.error("Spark reads and writes the data, so tsthin takes none of " + " ".join(REFUSED))
    if flags.start_date:
        parser.error("--start-date follows the order of all rows, which no task sees; write whole dates with tsthin convert first")
    if own.command in ("m4", "minmax") and (flags.width or flags.n) and not (getattr(flags, "from") and flags.to):
        parser.error("--width and -n cut the range of the whole input, which no task sees; give --from and --to")
    return own, flags


def column(name: str) -> Column:
    return F.col("`" + name.replace("`", "``") + "`")


def trimmed(name: str) -> Column:
    return F.btrim(column(name).cast("string"), F.lit(" \t"))


def key_of(name: str, nulls: list[str]) -> Column:
    """Whatever tsthin may take for one key hashes alike. That more does is harmless."""
    text = F.lower(trimmed(name))
    missing = text.isin([*NULL_WORDS, "", *map(str.lower, nulls)])
    for token in nulls:
        missing |= text.try_cast("double") == F.lit(token).try_cast("double")
    return F.when(missing, F.lit(None)).otherwise(text)


def read(spark: SparkSession, path: str, file_format: str) -> tuple[DataFrame, list[str]]:
    """Returns the rows, each with a PLACE that sorts in input order, and the columns that come from key=value folders."""
    options = {**RFC_4180, "multiLine": "true", "mode": "FAILFAST", "enforceSchema": "false"}
    if file_format == "parquet":
        options = {"mergeSchema": "true"}
    table = spark.read.options(**options).load(path, file_format)
    in_files = spark.read.options(**options, recursiveFileLookup=True).load(path, file_format).columns
    folder_keys = [name for name in table.columns if name not in in_files]

    counters = [F.col("_metadata.file_block_start"), F.monotonically_increasing_id()]
    place = F.concat_ws(" ", "_metadata.file_path", *(F.lpad(counter.cast("string"), 20, "0") for counter in counters))
    table = table.withColumn(PLACE, place).persist()
    if file_format == "parquet":
        for name in folder_keys:
            all_integers = table.where(~column(name).rlike(r"^(0|-?[1-9]\d{0,17})$")).isEmpty()
            if all_integers:
                table = table.withColumn(name, column(name).cast("long"))
    return table, folder_keys


def deciding_rows(table: DataFrame, nulls: list[str]) -> Column:
    """Returns a condition for the rows from which a single run learns how to read: the probe, and each column's first clues."""
    probe_end = table.select(PLACE).orderBy(PLACE).limit(PROBE_ROWS).agg(F.max(PLACE)).collect()[0][0]
    cells = [trimmed(name) for name, kind in table.dtypes if kind == "string" and name != PLACE]
    firsts = [F.min(F.when(cell.rlike(clue) & ~cell.isin(nulls), F.col(PLACE))) for cell in cells for clue in CLUES.values()]
    places = set(table.agg(*firsts).collect()[0]) - {None} if firsts else set()
    return (F.col(PLACE) <= F.lit(probe_end)) | F.col(PLACE).isin(list(places))


def reads_time(command: str, flags: argparse.Namespace) -> bool:
    return command not in ("convert", "sample") or any([getattr(flags, "from"), flags.to, flags.per, flags.on_duplicate, flags.sort])


def takes_default_values(command: str, flags: argparse.Namespace) -> bool:
    if flags.values:
        return False
    if command == "resample":
        return any(":" not in spec for listed in flags.agg or ["mean"] for spec in listed.split(","))
    return command in ("lttb", "m4", "minmax") and flags.layout != ["windows"]


def name_columns(call: Call, flags: argparse.Namespace, keys: list[str], rows: pa.Table, folder: Path) -> Call:
    """Adds --time and --values to a call, naming the columns that tsthin chooses in these rows."""
    reading = [f"{flag}={value}" for flag in READING for value in getattr(flags, flag[2:].replace("-", "_"))]
    check = replace(call, words=("check", "--json", "--fail-on=none", *reading, *["--no-time"] * flags.no_time))
    time = json.loads(check.run(rows.to_batches(), rows.schema, folder).read_text())["time_column"]
    added = [f"--time={time}"] if time and not flags.time else []
    if takes_default_values(call.words[0], flags):
        # This result's columns are the time, the keys, and then the value columns.
        counting = ["resample", "--size=1", "--agg=count", "--on-bad-row=skip", "--on-duplicate=keep" if time else "--no-time"]
        count = replace(call, words=(*counting, *reading))
        names = count.open(count.run(rows.to_batches(), rows.schema, folder)).schema.names
        added += [f"--values={name}" for name in names[1 + len(keys) :]]
    return replace(call, words=(*call.words, *added))


def partition_labels(spark: SparkSession, partitions: int) -> list[int]:
    """Returns, for each partition, a number that repartition() sends there. Spark takes no partition's own number."""
    numbers = spark.range(50 * partitions).groupBy(F.pmod(F.hash("id"), F.lit(partitions))).min("id")
    labels = {partition: number for partition, number in numbers.collect()}
    return [labels[partition] for partition in range(partitions)]


def thin(table: DataFrame, folder_keys: list[str], call: Call, flags: argparse.Namespace, partitions: int) -> DataFrame:
    keys = [name for listed in flags.by for name in ([listed] if listed in table.columns else listed.split(","))]
    decides = deciding_rows(table, flags.null)
    shared = table.where(decides).orderBy(PLACE).drop(PLACE).toArrow()
    with tempfile.TemporaryDirectory() as folder:
        # A task gets folder keys as plain columns, which tsthin could take for the time or for values.
        named = [name.lower() for listed in flags.by + flags.time + flags.values for name in [listed, *listed.split(",")]]
        unnamed = [name for name in folder_keys if name.lower() not in named]
        if unnamed and reads_time(call.words[0], flags):
            call = name_columns(call, flags, keys, shared.drop_columns(unnamed), Path(folder))
        schema = call.open(call.run(shared.to_batches(), shared.schema, Path(folder))).schema

    def pipe(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rest = iter(batches)
        if (first := next(rest, None)) is None:
            return
        with tempfile.TemporaryDirectory() as folder:
            for batch in call.open(call.run(chain([first], rest), first.schema, Path(folder))):
                yield batch.cast(schema)

    home = F.pmod(F.hash(*(key_of(key, flags.null) for key in keys)), F.lit(partitions))
    labels = F.lit(partition_labels(table.sparkSession, partitions)).cast("array<long>")
    dealt = table.withColumn(LABEL, F.explode(F.when(decides, labels).otherwise(F.array(labels[home]))))
    # Ties, duplicates and samples depend on the order of the input, which a shuffle loses.
    ordered = dealt.repartition(partitions, LABEL).sortWithinPartitions(PLACE).drop(PLACE, LABEL)
    return ordered.mapInArrow(pipe, from_arrow_schema(schema, True)).where(home == F.spark_partition_id())


def main() -> None:
    own, flags = parse()
    spark = SparkSession.builder.appName("tsthin").getOrCreate()
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")  # The default, INT96, cannot say that it is UTC.
    spark.conf.set("spark.sql.sources.partitionColumnTypeInference.enabled", "false")  # It reads device=007 as 7.
    spark.sparkContext.addFile(own.binary)
    table, folder_keys = read(spark, own.input, own.format)
    call = Call(Path(own.binary).name, own.format, (own.command, *own.flags))
    partitions = own.partitions or int(str(spark.conf.get("spark.sql.shuffle.partitions")))
    options = RFC_4180 if own.format == "csv" else {}
    thin(table, folder_keys, call, flags, partitions).write.options(**options).save(own.output, own.format)


if __name__ == "__main__":
    main()
