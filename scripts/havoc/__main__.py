"""Loads, transactions and queries run against a model, while processes are killed and stopped, the cluster is
scaled and links are cut. It needs root, for network namespaces, and exits 77 without them."""
import argparse
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from . import faults
from .cluster import PATIENCE, Cluster, Hang
from .model import SCHEMA, Model, Session


def wait_until_ready(cluster: Cluster) -> None:
    deadline = time.monotonic() + PATIENCE
    while cluster.status()["state"] != "running":
        if time.monotonic() > deadline:
            raise Hang(cluster.status())
        time.sleep(0.1)


def keep_working(cluster: Cluster, step: Callable[[Session], None], is_over: threading.Event, rest: float) -> None:
    with closing(Session(cluster)) as session:
        while not is_over.wait(rest):
            step(session)
        step(session)


def abuse(cluster: Cluster, model: Model, clients: list[Future[None]], count: int, seed: int) -> None:
    chance = random.Random(seed)
    for _ in range(count):
        fault = faults.choose(cluster, chance)
        fault(cluster, chance)
        model.count(fault.__name__.replace("_", " "))
        # Some come while the warehouse is still recovering, and the rest while it works.
        if chance.random() < 0.7:
            wait_until_ready(cluster)
        time.sleep(chance.uniform(0, 0.4))
        if any(client.done() for client in clients):
            return


def usage(cluster: Cluster) -> dict[str, float]:
    folders = [Path(f"/proc/{pid}") for pid in cluster.process_ids()]
    # The pages of the program and its libraries come and go with the kernel's cache, so they do not count.
    resident = sum(int((each / "status").read_text().split("RssAnon:")[1].split()[0]) for each in folders)
    # The history grows until it holds 10,000 loads, which is more than a soak makes.
    disk = subprocess.run(["du", "-sk", "--exclude=log*", "--exclude=history.db*", cluster.folder],
                          capture_output=True, text=True).stdout
    return {"memory in MiB": resident / 1024, "disk in MiB": int(disk.split()[0]) / 1024,
            "descriptors": sum(len(list((each / "fd").iterdir())) for each in folders)}


def soak(cluster: Cluster, minutes: float) -> None:
    samples = []
    # Often enough to catch the moments just after freed memory has been handed back.
    per_quarter = max(round(minutes * 15), 1)
    for _ in range(4 * per_quarter):
        time.sleep(1)
        samples.append(usage(cluster))
    rising = []
    for name in samples[0]:
        quarters = [[sample[name] for sample in samples[at * per_quarter:][:per_quarter]] for at in range(4)]
        print(f"The {name}, least and median by quarter:",
              ", ".join(f"{min(each):.1f} and {median(each):.1f}" for each in quarters))
        # Work in flight comes and goes, and only a leak lifts the least.
        rising += [name] if min(quarters[3]) > min(quarters[2]) * 1.05 else []
    assert not rising, f"Still rising: {rising}"


def run(cluster: Cluster, options: argparse.Namespace) -> None:
    cluster.open()
    wait_until_ready(cluster)
    with closing(Session(cluster)) as session:
        session.rows(SCHEMA)
    model = Model(cluster, options.seed)
    is_over = threading.Event()
    with ThreadPoolExecutor() as pool:
        # A soak never rests, so that what is bounded, such as the history in memory, is full before its second half.
        clients = [pool.submit(keep_working, cluster, step, is_over, 0 if options.soak else 0.05)
                   for step in (model.load, model.transfer, model.query, model.query)]
        try:
            if options.soak:
                soak(cluster, options.soak)
            else:
                abuse(cluster, model, clients, options.faults, options.seed)
            wait_until_ready(cluster)
        finally:
            is_over.set()
    for client in clients:
        client.result()
    with closing(Session(cluster)) as session:
        model.query(session)
        problems = [row for row in session.insist("EXEC sp_sixty_check") if row[-1]]
    assert not problems, problems
    assert model.done["loads"] and model.done["transfers"], "No work got through."
    print(", ".join(f"{what}: {count}" for what, count in sorted(model.done.items())))


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/chaos", description=__doc__)
    parser.add_argument("--seed", type=int, required=True, help="which fixes the faults, though not their timing")
    parser.add_argument("--faults", type=int, default=100, help="(default: 100)")
    layouts = parser.add_mutually_exclusive_group()
    layouts.add_argument("--local", action="store_true", help="as processes on one host, so that no link is cut")
    layouts.add_argument("--store", choices=["folder", "azure", "s3"], help="at a store.url, with a standby")
    parser.add_argument("--soak", type=float, metavar="MINUTES", help="no faults, but memory, descriptors and disk")
    parser.add_argument("--sixty", type=Path, default=Path("build/sixty"), help="a program that is built already")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="sixty-chaos-"))
    with closing(Cluster(options.sixty.resolve(), folder, options.local, options.store)) as cluster:
        try:
            cluster.make_network()
        except subprocess.CalledProcessError:
            folder.rmdir()
            return 77
        print(f"The logs and data are in {folder}, which is kept if anything fails.", flush=True)
        run(cluster, options)
    shutil.rmtree(folder)
    return 0


sys.exit(main())
