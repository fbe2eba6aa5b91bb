"""Load the same rows sorted on the distribution key and shuffled, and plot the mailboxes."""
import os
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from . import tpch
from .heatmap import heatmap
from .warehouse import Warehouse, judge, started

ROWS = 10_000_000
SLOW_DISKS = ("distribution.write_limit=1MiB", "distribution.mailbox_limit=256KiB", "loader.chunk_size=128KiB",
              "node.threads=1")
SAMPLE_SECONDS = 0.5


@dataclass
class Trial:
    seconds: float = 0
    samples: list[list[float]] = field(default_factory=list)


def load(warehouse: Warehouse, order: str, key: str, *flags: str, watch_for: float | None = None) -> Trial:
    """With `watch_for`, it samples the mailboxes, and gives the load up after that many seconds."""
    warehouse.rows("DROP TABLE IF EXISTS trips; CREATE TABLE trips (card_id int, ticket_id int, station int, day date, "
                   f"fare decimal(6,2), mode varchar(9)) WITH (DISTRIBUTION = HASH({key}))")
    file = tpch.generated(f"{order}_trips", 1)
    os.sync()
    trial = Trial()
    start = time.perf_counter()
    with warehouse.start_load(file, "trips", *flags) as loading:
        while watch_for and loading.poll() is None:
            if time.perf_counter() - start > watch_for:
                loading.send_signal(signal.SIGINT)
                return Trial(watch_for, trial.samples)
            trial.samples.append(warehouse.mailbox_shares())
            with suppress(subprocess.TimeoutExpired):
                loading.wait(start + len(trial.samples) * SAMPLE_SECONDS - time.perf_counter())
    trial.seconds = time.perf_counter() - start
    if warehouse.rows("SELECT COUNT(*), COUNT(DISTINCT card_id), MAX(ticket_id) FROM trips") != [[ROWS, 400, 100_000]]:
        raise RuntimeError("The table does not hold the file's rows.")
    return trial


def compare(warehouse: Warehouse, key: str, rounds: int, target: float, watches: bool) -> tuple[bool, Trial, Trial]:
    pairs = [[load(warehouse, order, key, watch_for=600 if watches else None) for order in ("shuffled", "sorted")]
             for _ in range(rounds)]
    shuffled, ordered = (min((pair[i] for pair in pairs), key=lambda trial: trial.seconds) for i in (0, 1))
    ratio = ordered.seconds / shuffled.seconds
    return judge(f"  HASH({key}): sorted {ordered.seconds:.2f} s, shuffled {shuffled.seconds:.2f} s, "
                 f"{ratio:.2f} times (at most {target})", ratio <= target), shuffled, ordered


def run(rounds: int, picture: Path) -> bool:
    print("With no write limit")
    with tpch.scratch_folder() as folder, started(folder, "processes.toml") as warehouse:
        met = [compare(warehouse, key, rounds, 1.1, False)[0] for key in ("card_id", "ticket_id")]
    print("With", ", ".join(SLOW_DISKS))
    with tpch.scratch_folder() as folder, started(folder, "processes.toml", *SLOW_DISKS) as warehouse:
        met.append(compare(warehouse, "ticket_id", 1, 1.25, True)[0])
        holds, shuffled, spread = compare(warehouse, "card_id", 1, 1.25, True)
        sequential = load(warehouse, "sorted", "card_id", "--read", "sequential", watch_for=5.5 * shuffled.seconds)
    ratio = sequential.seconds / shuffled.seconds
    met += [holds, judge(f"  With --read sequential it had run {ratio:.1f} times as long when it ended or was stopped "
                         "(over 5)", ratio > 5)]
    picture.write_text(heatmap({
        f"Sorted file, read front to back: {'stopped after ' if ratio > 5.49 else ''}{sequential.seconds:.0f} s":
            sequential.samples,
        f"Sorted file, spread reading (the default): {spread.seconds:.1f} s": spread.samples,
        f"Shuffled file: {shuffled.seconds:.1f} s": shuffled.samples}, SAMPLE_SECONDS))
    print(f"The mailboxes are plotted in {picture}")
    return all(met)
