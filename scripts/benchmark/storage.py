"""Prints the table on object storage: tsthin beside a bare download, from MinIO behind a proxy that delays each request."""

import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import inputs
import timing
from timing import Cost, heading, row

SCRIPTS = Path(__file__).resolve().parent.parent
BUCKET = "bench"
M4 = "m4 --size 1h --by device"
# Stands for an empty folder.
SAVED = "{saved}"
RESAMPLE = "resample --size 1m -y v3"


@dataclass
class Traffic:
    requests: int
    reply_bytes: int


class Proxy:
    """Stands between MinIO and the processes that start after it. It ends with this process, which holds its stdin."""

    def __init__(self) -> None:
        process = subprocess.Popen(["s3bench", "-delay", "30ms", "proxy"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert process.stdin and process.stdout
        self.questions = process.stdin
        self.answers = process.stdout
        os.environ["AWS_ENDPOINT_URL"] = next(self.answers).strip()

    def run(self, line: str, expected: bytes) -> tuple[Cost, Traffic]:
        """Ends the program unless the command prints what is expected."""
        with tempfile.TemporaryDirectory(dir=".") as saved:
            cost = timing.run(shlex.split(line.replace(SAVED, saved)))
        if Path("stdout").read_bytes() != expected:
            raise SystemExit(f"the output of `{line}` does not match the local file")
        print(file=self.questions, flush=True)
        return cost, Traffic(*map(int, next(self.answers).split()))

    def in_turns(self, runs: int, expected: dict[str, bytes]) -> list[tuple[Cost, Traffic]]:
        """Gives each command's cost, and the traffic of its run that fetched the most."""
        rounds = [[self.run(line, output) for line, output in expected.items()] for _ in range(runs)]
        return [
            (timing.summary([cost for cost, _ in own]), max((traffic for _, traffic in own), key=lambda traffic: traffic.reply_bytes))
            for own in zip(*rounds, strict=True)
        ]


def local_result(job: str, name: str) -> bytes:
    return subprocess.check_output(["tsthin", *job.split(), "-q", "-f", "csv", name])


def print_table(rows: int, runs: int) -> None:
    sizes = {name: inputs.preload(name, rows) for name in ("large.csv", "crumbs", "pieces", "ten.parquet")}
    subprocess.run(["s3bench", "upload", BUCKET, *sizes], check=True)
    os.sync()
    proxy = Proxy()

    heading("job", "input", "tsthin", "requests", "bytes fetched", "download to files", "ratio", "download to nowhere", "ratio")
    for job, name, local, shape in (
        (M4, "large.csv", "large.csv", "one CSV object"),
        (M4, "crumbs", "crumbs", f"{inputs.PIECES:,} CSV objects"),
        (M4, "pieces", "large.csv", f"{inputs.PIECES:,} CSV objects"),
        (RESAMPLE, "ten.parquet", "ten.parquet", "Parquet, ten value columns"),
    ):
        url = f"s3://{BUCKET}/{name}" + ("/" if Path(name).is_dir() else "")
        size = sizes[name]
        expected = {
            f"tsthin {job} -q -f csv {url}": local_result(job, local),
            f"s3bench -to {SAVED} download {url}": b"%d\n" % size,
            f"s3bench download {url}": b"%d\n" % size,
        }
        (own, traffic), *downloads = proxy.in_turns(runs, expected)
        cells = [str(own), f"{traffic.requests:,}", f"{traffic.reply_bytes / size:.1%}"]
        for download, _ in downloads:
            cells += [f"{download.seconds:.2f} s", f"{own.seconds / download.seconds:.2f}x"]
        row(f"`{job}`", f"{shape}, {size / 1e6:.0f} MB", *cells)


def run_beside_minio(rows: int, runs: int) -> None:
    """Runs this file as a process of its own, so that the server is up for no other table."""
    with tempfile.TemporaryDirectory() as tools:
        subprocess.run(["go", "build", "-o", tools, "./s3bench"], cwd=SCRIPTS, check=True)
        environment = os.environ | {"PATH": tools + os.pathsep + os.environ["PATH"]}
        process = subprocess.run([SCRIPTS / "with-minio", sys.executable, __file__, str(rows), str(runs)], env=environment)
    if process.returncode != 0:
        raise SystemExit(process.returncode)


if __name__ == "__main__":
    print_table(*map(int, sys.argv[1:]))
