"""A throwaway warehouse, driven through its command line."""
import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

SIXTY = os.environ.get("SIXTY_PROGRAM", "build/sixty")


def judge(claim: str, holds: bool) -> bool:
    print(f"{claim}: {'met' if holds else 'MISSED'}")
    return holds


class Session:
    """A program that takes a batch followed by a GO line, and answers with a line of JSON."""

    def __init__(self, *command: str | Path) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def timed(self, batch: str) -> tuple[float, list[list[object]]]:
        """The seconds that it took, and the rows of its last result."""
        assert self.process.stdin and self.process.stdout
        start = time.perf_counter()
        print(batch, "GO", sep="\n", file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        seconds = time.perf_counter() - start
        answer = json.loads(line)
        if answer["error"]:
            raise RuntimeError(f"{batch}\n{answer['error']}")
        return seconds, list(answer["results"][-1]["rows"]) if answer["results"] else []

    def close(self) -> None:
        self.process.communicate()


def duckdb_session(folder: Path) -> closing[Session]:
    return closing(Session("node", Path(__file__).with_name("duckdb_session.js"), folder / "peer.duckdb"))


def clickhouse_session(folder: Path) -> closing[Session]:
    return closing(Session("node", Path(__file__).with_name("clickhouse_session.js"), folder))


def await_quiet() -> None:
    """Until merges, caches and the disk have caught up, so that one system's leftovers do not slow the next."""
    def busy_ticks() -> int:
        return sum(map(int, Path("/proc/stat").read_text().split()[1:4]))

    os.sync()
    for _ in range(300):
        before = busy_ticks()
        time.sleep(1)
        if busy_ticks() - before < 20:
            return
    raise RuntimeError("The machine is busy with something else.")


@dataclass
class Warehouse:
    folder: Path
    pid: int

    def rows(self, text: str) -> list[list[object]]:
        output = subprocess.check_output([SIXTY, "sql", "--data", self.folder, "--format", "json", "-q", text])
        results = json.loads(output)["results"]
        return list(results[-1]["rows"]) if results else []

    def session(self) -> closing[Session]:
        return closing(Session(SIXTY, "sql", "--data", self.folder, "--format", "json"))

    def load(self, source: Path | IO[bytes], table: str, *flags: str) -> int:
        """Loads a file or a pipe, and gives the peak resident bytes of the command."""
        path, pipe = (source, None) if isinstance(source, Path) else (Path("-"), source)
        command = subprocess.Popen([SIXTY, "load", path, "--data", self.folder, "--table", table, *flags],
                                   stdin=pipe, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(command.pid, 0)
        if status:
            raise RuntimeError("The load failed.")
        return int(usage.ru_maxrss) * 1024

    def start_load(self, file: Path, table: str, *flags: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen([SIXTY, "load", file, "--data", self.folder, "--table", table, *flags],
                                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def last_job(self) -> dict[str, object]:
        listed = subprocess.check_output([SIXTY, "jobs", "--data", self.folder, "--format", "json"])
        return dict(json.loads(listed)["jobs"][-1])

    def mailbox_shares(self) -> list[float]:
        """How full each distribution's mailbox is, from 0 to 1."""
        report = json.loads(subprocess.check_output([SIXTY, "metrics", "--data", self.folder, "--format", "json"]))
        return [min(actor["queued_bytes"] / actor["limit_bytes"], 1) for actor in report["actors"]
                if actor["role"] == "distribution" and actor["id"] > 0]

    def peak_resident_bytes(self) -> int:
        """Of the control node's process."""
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


@contextmanager
def started(folder: Path, topology: str, *settings: str) -> Iterator[Warehouse]:
    options = [word for setting in settings for word in ("--set", setting)]
    with (folder / "log").open("w") as log, subprocess.Popen(
            [SIXTY, "start", "--data", folder, "--any-ports", "--config", f"config/{topology}", *options],
            stdout=log, stderr=log) as server:
        try:
            while subprocess.run([SIXTY, "status", "--data", folder], capture_output=True).returncode:
                if server.poll() is not None:
                    raise RuntimeError((folder / "log").read_text())
                time.sleep(0.05)
            yield Warehouse(folder, server.pid)
        finally:
            server.terminate()
