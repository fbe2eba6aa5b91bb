"""Keep the warehouse in a store that is 30 ms away: queries, a load, commits and a start, beside a local one."""
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from stores import proxy, servers

from . import tpch
from .query_sets import tpch_queries
from .ratios import SINGLE
from .warehouse import Session, Warehouse, await_quiet, judge, started

CLIENTS = 32


def time_load(warehouse: Warehouse, scale: float) -> float:
    """Fills all the tables, and gives the seconds that the largest took."""
    seconds = {}
    for table in tpch.TABLES:
        file = tpch.generated(table, scale)
        warehouse.rows(tpch.create(table))
        if table == "lineitem":
            await_quiet()
        start = time.perf_counter()
        warehouse.load(file, table)
        seconds[table] = time.perf_counter() - start
    return seconds["lineitem"]


def time_queries(warehouse: Warehouse, scale: float) -> tuple[float, float]:
    """The first pass, and the better of two more."""
    await_quiet()
    with warehouse.session() as session:
        first, *later = [sum(session.timed(each.ours)[0] for each in tpch_queries(scale)) for _ in range(3)]
    return first, min(later)


def measure(folder: Path, scale: float, *settings: str) -> tuple[float, float, float]:
    folder.mkdir()
    with started(folder, SINGLE, *settings) as warehouse:
        load = time_load(warehouse, scale)
    shutil.rmtree(folder / "cache", ignore_errors=True)
    with started(folder, SINGLE, *settings) as warehouse:
        return load, *time_queries(warehouse, scale)


def commit_rate(warehouse: Warehouse, commits: int) -> float:
    warehouse.rows("CREATE TABLE events (n int)")
    each = commits // CLIENTS
    batch = f"SET NOCOUNT ON; DECLARE @n int = 0; WHILE @n < {each} BEGIN INSERT events VALUES (@n); SET @n += 1 END"
    with ExitStack() as held, ThreadPoolExecutor(CLIENTS) as pool:
        sessions = [held.enter_context(warehouse.session()) for _ in range(CLIENTS)]
        start = time.perf_counter()
        list(pool.map(Session.timed, sessions, [batch] * CLIENTS))
        seconds = time.perf_counter() - start
    return each * CLIENTS / seconds


def run(scale: float, commits: int) -> bool:
    with tpch.scratch_folder() as root, servers.minio(root) as port:
        between = proxy.Proxy(port)
        between.behave(proxy.Mischief(delay=0.03))
        os.environ.update(AWS_ENDPOINT_URL=between.url, AWS_ACCESS_KEY_ID=servers.S3_USER,
                          AWS_SECRET_ACCESS_KEY=servers.S3_SECRET)
        setting = "store.url=s3://lake/warehouse"
        targets = [("Loading", 1.3), ("The queries with empty caches", 2.5), ("The queries, warm", 1.1)]
        met = [judge(f"{work}: {remote:.2f} s, {remote / local:.2f} times a local store's (at most {most})",
                     remote <= most * local) for (work, most), local, remote
               in zip(targets, measure(root / "local", scale), measure(root / "first", scale, setting))]
        with started(root / "first", SINGLE, setting) as warehouse:
            rate = commit_rate(warehouse, commits)
        met.append(judge(f"{CLIENTS} clients commit {rate:.0f} times a second (at least 300)", rate >= 300))
        (root / "empty").mkdir()
        start = time.perf_counter()
        with started(root / "empty", SINGLE, setting) as warehouse:
            is_whole = warehouse.rows("SELECT COUNT(*) FROM events") == [[commits // CLIENTS * CLIENTS]]
            seconds = time.perf_counter() - start
        met.append(judge(f"After {commits:,} commits, an empty folder answers in {seconds:.1f} s (at most 10)",
                         is_whole and seconds <= 10))
    return all(met)
