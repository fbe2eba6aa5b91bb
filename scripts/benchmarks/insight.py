"""Follow the advisor from an all ROUND_ROBIN layout, and load while the console and Prometheus watch."""
import json
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from . import tpch
from .queries import questions
from .warehouse import SIXTY, Session, Warehouse, judge, started

SCALE = 1


def report(warehouse: Warehouse, command: str) -> str:
    return subprocess.check_output([SIXTY, command, "--data", warehouse.folder, "--format", "json"], text=True)


def bytes_moved(warehouse: Warehouse) -> int:
    """By one run of the questions."""
    since = warehouse.rows("SELECT MAX(job_id) FROM sys.sixty_requests")[0][0]
    for query in questions(SCALE):
        warehouse.rows(query)
    return int(str(warehouse.rows(f"SELECT SUM(bytes_moved) FROM sys.sixty_requests WHERE job_id > {since}")[0][0]))


def follow_advice(warehouse: Warehouse) -> list[bool]:
    for table in tpch.TABLES:
        warehouse.rows(f"CREATE TABLE {table} ({tpch.columns_of(table)}) WITH (DISTRIBUTION = ROUND_ROBIN)")
        warehouse.load(tpch.generated(table, SCALE), table)
    before = bytes_moved(warehouse)
    start = time.perf_counter()
    advice = json.loads(report(warehouse, "advise"))["advice"]
    print(f"The advice takes {time.perf_counter() - start:.1f} s")
    for each in advice:
        print(f"  {each['table']}: {each['distribution']}")
        warehouse.rows(each["script"])
    after = bytes_moved(warehouse)
    for table, (distribution, _) in tpch.TABLES.items():
        warehouse.rows(f"ALTER TABLE {table} REBUILD WITH (DISTRIBUTION = {distribution})")
    tuned = bytes_moved(warehouse)
    predicted = sum(each["bytes_saved"] for each in advice) / (before - after)
    replicated = {each["table"] for each in advice if each["distribution"] == "REPLICATE"}
    return [judge("The two largest tables stay distributed", not replicated & {"dbo.lineitem", "dbo.orders"}),
            judge(f"Bytes moved fall from {before / 1e6:.1f} MB to {after / 1e6:.1f} MB, {after / tuned:.2f} times the "
                  f"tuned layout's {tuned / 1e6:.1f} MB (at most 1.2)", after <= 1.2 * tuned),
            judge(f"The predicted saving is {predicted:.2f} times the measured (0.5 to 2)", 0.5 <= predicted <= 2)]


def load_watched(warehouse: Warehouse, rounds: int) -> bool:
    link = json.loads(report(warehouse, "status"))["endpoints"]["console"]
    times: dict[bool, list[float]] = {False: [], True: []}
    for is_watched in [False, True] * rounds:
        warehouse.rows("TRUNCATE TABLE lineitem")
        with ExitStack() as held:
            if is_watched:
                watcher = Session("node", Path(__file__).with_name("watch.js"), link)
                held.callback(watcher.close)
            time.sleep(1)
            start = time.perf_counter()
            warehouse.load(tpch.generated("lineitem", SCALE), "lineitem")
            times[is_watched].append(time.perf_counter() - start)
    alone, watched = min(times[False]), min(times[True])
    return judge(f"A watched load takes {watched:.2f} s, {watched / alone:.3f} times {alone:.2f} s (under 1.03)",
                 watched < 1.03 * alone)


def run(rounds: int) -> bool:
    with tpch.scratch_folder() as data, started(data, "processes.toml") as warehouse:
        return all([*follow_advice(warehouse), load_watched(warehouse, rounds)])
