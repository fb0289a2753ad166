"""The jobs on which tsthin is compared with its peers."""

from dataclasses import dataclass
from typing import Literal

from inputs import WIDE_COLUMNS

Type = Literal["timestamp", "text", "integer", "float"]
Format = Literal["csv", "ndjson", "json", "parquet"]
Task = Literal["lttb", "m4", "resample", "increase", "wmean", "dedupe", "sample", "sort", "convert"]

LTTB_POINTS = 2000
SAMPLE_ROWS = 10_000
WEIGHT = "rpm"


@dataclass(frozen=True)
class Schema:
    """The first column is the time: a timestamp, or an integer of epoch seconds. Text columns are keys, and the rest are values."""

    columns: dict[str, Type]

    @property
    def has_epoch_time(self) -> bool:
        return self.columns["time"] == "integer"

    @property
    def keys(self) -> list[str]:
        return [name for name, kind in self.columns.items() if kind == "text"]

    @property
    def values(self) -> list[str]:
        return [name for name, kind in self.columns.items() if name != "time" and kind != "text"]


SINGLE = Schema({"time": "timestamp", "value": "float"})
FLEET = Schema({"time": "timestamp", "device": "text", "temp": "float", "pressure": "float", "rpm": "integer"})
QUOTES = Schema({"time": "timestamp", "device": "text", "bid": "float", "ask": "float"})
SCRAPES = Schema({"time": "integer", "host": "text", "gauge": "text", "value": "float"})
WIDE = Schema({"time": "timestamp", **{f"v{n}": "float" for n in range(WIDE_COLUMNS)}})


@dataclass(frozen=True)
class Job:
    task: Task
    input: str
    shape: str
    schema: Schema = FLEET
    window: Literal["minute", "hour"] = "hour"
    output: Format = "csv"
    piped: bool = False

    @property
    def title(self) -> str:
        return f"`{self.task}`" + (f" to {self.output}" if self.task == "convert" else "")

    @property
    def window_seconds(self) -> int:
        return {"minute": 60, "hour": 3600}[self.window]

    @property
    def input_format(self) -> Format:
        if self.input.endswith(".parquet"):
            return "parquet"
        return "ndjson" if self.input.endswith(".ndjson") else "csv"

    @property
    def source(self) -> str:
        """The input as the peers name it."""
        if self.piped:
            return "/dev/stdin"
        return "gzipped/*.csv.gz" if self.input == "gzipped" else self.input

    @property
    def result(self) -> str:
        return f"result.{self.output}"

    def tsthin(self) -> list[str]:
        """The command, which writes to stdout."""
        words = {
            "lttb": f"lttb -n {LTTB_POINTS}",
            "m4": f"m4 --size {self.window_seconds}s",
            "resample": f"resample --size {self.window_seconds}s",
            "increase": f"resample --size {self.window_seconds}s -a increase",
            "wmean": f"resample --size {self.window_seconds}s -a wmean({WEIGHT})",
            "dedupe": "dedupe --unchanged",
            "sample": f"sample -n {SAMPLE_ROWS}",
            "sort": "convert --sort",
            "convert": "convert",
        }[self.task].split()
        if self.schema.keys and self.task not in ("sample", "sort", "convert"):
            words += ["--by", ",".join(self.schema.keys)]
        if self.schema.has_epoch_time:
            words += ["--time-unit", "s"]
        if not self.piped:
            words.append(self.input)
        return ["tsthin", *words, "-q", "-f", self.output]


JOBS = [
    Job("lttb", "single.csv", "one series, CSV", schema=SINGLE),
    Job("lttb", "single.parquet", "one series, Parquet", schema=SINGLE),
    Job("m4", "fleet.csv", "CSV"),
    Job("m4", "quoted.csv", "every cell quoted"),
    Job("m4", "fleet.csv.zst", "zstd CSV"),
    Job("m4", "fleet.ndjson", "NDJSON"),
    Job("m4", "fleet.parquet", "Parquet"),
    Job("resample", "fleet.csv", "CSV", window="minute"),
    Job("resample", "fleet.parquet", "Parquet", window="minute"),
    Job("increase", "fleet.csv", "CSV", window="minute"),
    Job("increase", "fleet.parquet", "Parquet", window="minute"),
    Job("wmean", "fleet.csv", "CSV", window="minute"),
    Job("wmean", "fleet.parquet", "Parquet", window="minute"),
    Job("dedupe", "quotes.csv", "CSV", schema=QUOTES),
    Job("sample", "fleet.csv", "CSV"),
    Job("m4", "scrapes.csv", "10,000 series in no order", schema=SCRAPES),
    Job("resample", "scrapes.csv", "10,000 series in no order", schema=SCRAPES, window="minute"),
    Job("m4", "scrapes.parquet", "10,000 series in no order, Parquet", schema=SCRAPES),
    Job("resample", "scrapes.parquet", "10,000 series in no order, Parquet", schema=SCRAPES),
    Job("resample", "million.csv", "a million series"),
    Job("m4", "late.csv", "one row in 1,000 late"),
    Job("m4", "newest.csv", "newest first"),
    Job("resample", "newest.csv", "newest first", window="minute"),
    Job("m4", "shuffled.csv", "shuffled"),
    Job("resample", "shuffled.csv", "shuffled", window="minute"),
    Job("resample", "shuffled.parquet", "shuffled, Parquet", window="minute"),
    Job("sort", "shuffled.csv", "shuffled"),
    Job("resample", "wide.csv", "500 columns", schema=WIDE, window="minute"),
    Job("m4", "gzipped", "2,000 gzip files"),
    Job("m4", "fleet.csv", "a pipe", piped=True),
    Job("convert", "fleet.csv", "CSV", output="parquet"),
    Job("convert", "fleet.ndjson", "NDJSON", output="parquet"),
    Job("convert", "fleet.parquet", "Parquet"),
    Job("convert", "fleet.parquet", "Parquet", output="parquet"),
    Job("convert", "fleet.csv", "CSV", output="ndjson"),
    Job("convert", "fleet.csv", "CSV", output="json"),
    Job("convert", "fleet.parquet", "Parquet", output="json"),
]
