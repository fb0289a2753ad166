"""Prints the table that compares tsthin with its peers."""

import shlex
import statistics
from pathlib import Path

import agreement
import inputs
import peer_clickhouse
import peer_duckdb
import peer_polars
import timing
from jobs import Job
from timing import Cost

PEERS = {"DuckDB": peer_duckdb, "ClickHouse": peer_clickhouse, "Polars": peer_polars}

# A peer that takes this many times as long as the best peer in the first round is not run again.
CUTOFF = 2


def run(job: Job, tool: str) -> Cost:
    """Leaves the tool's result in job.result."""
    words = job.tsthin() if tool == "tsthin" else PEERS[tool].command(job)
    if job.piped:
        words = ["sh", "-c", f"cat {job.input} | {shlex.join(words)}"]
    Path(job.result).unlink(missing_ok=True)
    return timing.run(words, stdout=job.result if tool == "tsthin" else "stdout")


def measure(job: Job, runs: int) -> dict[str, Cost]:
    """Gives the cost of tsthin, and of each peer that can do the job. The first round also checks the results."""
    peers = [name for name, peer in PEERS.items() if peer.command(job)]
    costs = {"tsthin": [run(job, "tsthin")]}
    expected = agreement.own_digest(job)
    for peer in peers:
        costs[peer] = [run(job, peer)]
        agreement.check(job, peer, expected)

    best = min(costs[peer][0].seconds for peer in peers)
    contenders = [peer for peer in peers if costs[peer][0].seconds <= CUTOFF * best]
    for _ in range(runs - 1):
        for tool in ["tsthin", *contenders]:
            costs[tool].append(run(job, tool))
    Path(job.result).unlink()
    return {tool: timing.summary(own) for tool, own in costs.items()}


def print_versions() -> None:
    """Also brings each peer's program into the page cache before its first job."""
    timing.heading("peer", "version", "start-up")
    for name, peer in PEERS.items():
        timing.run(peer.VERSION)
        start_up = timing.run(peer.VERSION)
        timing.row(name, Path("stdout").read_text().strip(), start_up)


def print_table(jobs: list[Job], rows: int, runs: int) -> None:
    print_versions()
    timing.heading("job", "input", "tsthin", *PEERS, "lead")
    leads = []
    for job in jobs:
        size = inputs.preload(job.input, rows)
        costs = measure(job, runs)
        own = costs.pop("tsthin")
        lead = min(cost.seconds for cost in costs.values()) / own.seconds
        leads.append(lead)
        timing.row(job.title, f"{job.shape}, {size / 1e6:.0f} MB", own, *(costs.get(peer, "-") for peer in PEERS), f"{lead:.2f}x")
    for label, lead in {"least": min(leads), "greatest": max(leads), "geometric mean": statistics.geometric_mean(leads)}.items():
        timing.row(f"**{label}**", "", "", *[""] * len(PEERS), f"**{lead:.2f}x**")
