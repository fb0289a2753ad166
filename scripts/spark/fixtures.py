"""Writes the inputs of scripts/spark/check that a partition would misread if it judged by its own rows.

usage: fixtures.py FOLDER
"""

import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

# Device a fills the probe. Of four partitions, the others have some to themselves.
PROBE = range(1200)
OTHERS = "bcdefg"


def minute(number: int) -> datetime:
    return datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=number)


def write_csv(folder: str, lines: list[str]) -> None:
    Path(folder).mkdir(parents=True)
    Path(folder, "rows.csv").write_text("\n".join(lines) + "\n")


def parquet_folders() -> None:
    """Keys that are equal as numbers, a column that only the last file has, and a date folder that is not the time."""
    for device in ["007", "1.1", "1.10", "7"]:
        columns = {"when": [minute(i) for i in range(90)], "temp": list(range(90))}
        if device == "7":
            columns["rpm"] = list(range(100, 190))
        folder = Path(f"parquet-folders/date=2026-03-01/device={device}")
        folder.mkdir(parents=True)
        pyarrow.parquet.write_table(pa.table(columns), folder / "rows.parquet")


def csv_folders() -> None:
    """A numeric folder key. As a value column, it would keep the last row of each device."""
    for device in ["007", "7"]:
        rows = [f"{minute(i).isoformat()},{i if i < 50 else ''}" for i in range(55)]
        write_csv(f"csv-folders/year=2026/device={device}", ["time,temp", *rows])


def late_clues() -> None:
    """Only the last row shows the date order and the decimal mark, and that the column note holds text."""
    rows = [f'{minute(i):%d/%m/%Y %H:%M},a,"1,250",' for i in PROBE]
    rows += [f'02/03/2026 10:00,{device},"2,500",' for device in OTHERS]
    write_csv("csv-late-clues", ["time,device,flow,note", *rows, '13/03/2026 10:00,z,"1,234.5",serviced'])


def guesses() -> None:
    """In the probe, only seen has dates, and state and version are text. The other rows alone have two columns of dates, and numbers."""
    rows = [f"{minute(i).isoformat()},never,a,state{i % 5},v{i % 5},{i}" for i in PROBE]
    for device in OTHERS:
        rows += [f"{minute(i).isoformat()},{minute(0).isoformat()},{device},1,{version},5" for i, version in enumerate(["1.1", "1.10"])]
    write_csv("csv-guesses", ["seen,serviced,device,state,version,temp", *rows])


def bad_rows() -> None:
    """Devices that have only bad rows, and one whose bad first row looks like a row of units."""
    good = ["time,device,temp", *(f"{minute(i).isoformat()},a,{i % 7}" for i in PROBE)]
    write_csv("csv-bad-rows", [*good, *(f"{minute(0).isoformat()},{device},broken" for device in OTHERS)])
    write_csv("csv-bad-first-row", [*good, "broken,b,broken", *(f"{minute(i).isoformat()},b,{i}" for i in range(5))])


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    parquet_folders()
    csv_folders()
    late_clues()
    guesses()
    bad_rows()
