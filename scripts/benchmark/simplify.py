"""Prints the tables on simplify: how long it takes, and how good its results are."""

import json
import subprocess
from pathlib import Path

import inputs
import numpy as np
import polars as pl
from timing import heading, in_turns, row

POINTS = 50_000
RIVALS = ("lttb", "minmax", "m4")


def print_speed(rows: int, runs: int) -> None:
    heading("input", "series", "`lttb -n 2000`", "`--max-error 0.5`", "ratio", "`-n 2000`", "ratio")
    for shape in inputs.LINE_SHAPES:
        for series, keys in ((1, ""), (100, "--by device")):
            name = f"{shape}-{series}.csv"
            inputs.preload(name, rows)
            jobs = ("lttb -n 2000", "simplify --max-error 0.5", "simplify -n 2000")
            lttb, bounded, picture = in_turns(runs, *(f"tsthin {job} {keys} -q {name}" for job in jobs))
            ratios = [f"{cost.seconds / lttb.seconds:.1f}x" for cost in (bounded, picture)]
            row(shape, str(series), lttb, bounded, ratios[0], picture, ratios[1])


def signals() -> dict[str, pl.Series]:
    random = np.random.default_rng(1)
    i = np.arange(POINTS)
    noise = random.normal(size=POINTS)
    levels = random.uniform(0, 10, POINTS)[np.cumsum(random.random(POINTS) < 0.001)]
    bursts = np.convolve(random.random(POINTS) < 0.0004, np.exp(-np.arange(400) / 80), "same")
    values = {
        "random walk": np.cumsum(noise),
        "daily cycle": 10 * np.sin(i / 1440 * 2 * np.pi) + 5 * np.sin(i / 9000) + noise / 10,
        "steps": levels + noise / 50,
        "bursts": bursts * np.sin(i * 0.7) + noise / 200,
    }
    return {name: pl.Series("value", signal.round(3)) for name, signal in values.items()}


def measure(job: str) -> dict[str, float]:
    """Reduces signal.csv, and returns what compare finds."""
    subprocess.run(["tsthin", *job.split(), "signal.csv", "-o", "reduced.csv"], check=True)
    report = subprocess.run(["tsthin", "compare", "--json", "signal.csv", "reduced.csv"], check=True, capture_output=True)
    found = json.loads(report.stdout)
    return {key: found[key] for key in ("rows_reduced", "max_error", "pixel_error")}


def print_quality() -> None:
    shares = [f"`-n {n}`: {what}" for n in (200, 1000) for what in ("largest error", "pixel error")]
    heading("signal", "rows of `--max-error`", "rows of `dedupe --tolerance`", *shares)
    for name, values in signals().items():
        pl.DataFrame({"t": np.arange(POINTS), "value": values}).write_csv("signal.csv")
        bound = 0.02 * np.ptp(values.to_numpy())
        counts = [measure(f"{job} {bound}")["rows_reduced"] for job in ("simplify --max-error", "dedupe --unchanged --tolerance")]
        cells = [f"{count:,}" for count in counts]
        for n in (200, 1000):
            own = measure(f"simplify -n {n}")
            rivals = [measure(f"{rival} -n {n}") for rival in RIVALS]
            cells += [f"{own[key] / min(rival[key] for rival in rivals):.2f}" for key in ("max_error", "pixel_error")]
        row(name, *cells)
    Path("signal.csv").unlink()
    Path("reduced.csv").unlink()
