"""64 clients that send mixed queries during a load, on a small budget."""
import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import quantiles

from . import tpch
from .warehouse import Warehouse, judge, started

CLIENTS = 64
SECONDS = 30
ROWS = 2_000_000
MEMORY = 2 << 30
QUERIES = {
    "lookups": ("SELECT COUNT(*) FROM sales WHERE id = {}", 70, 1),
    "scans": ("SELECT SUM(n) FROM (SELECT COUNT(*) n FROM sales WHERE id <> -{} - 1 GROUP BY shop) s", 25, ROWS),
    "joins": ("SELECT COUNT(*) FROM sales a JOIN sales b ON a.other = b.id WHERE a.id <> -{} - 1", 5, ROWS)}


def ask(warehouse: Warehouse, seed: int, deadline: float) -> list[tuple[str, float]]:
    chance = random.Random(seed)
    times = []
    with warehouse.session() as session:
        while time.monotonic() < deadline:
            [kind] = chance.choices(list(QUERIES), [weight for _, weight, _ in QUERIES.values()])
            seconds, rows = session.timed(QUERIES[kind][0].format(chance.randrange(ROWS)))
            assert rows == [[QUERIES[kind][2]]], rows
            times.append((kind, seconds))
    return times


def run() -> bool:
    with tpch.scratch_folder() as data, started(data, "single.toml", f"node.memory={MEMORY}") as warehouse:
        for table in ("sales", "arrivals"):
            warehouse.rows(f"CREATE TABLE {table} (id int, other int, shop int) WITH (DISTRIBUTION = HASH(id))")
        file = data / "rows.csv"
        file.write_text("".join(f"{i},{i * 7 % ROWS},{i % 500}\n" for i in range(ROWS)))
        warehouse.load(file, "sales")
        deadline = time.monotonic() + SECONDS
        loads = 0
        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(ask, warehouse, seed, deadline) for seed in range(CLIENTS)]
            while time.monotonic() < deadline:
                warehouse.load(file, "arrivals")
                loads += 1
        times = [each for client in clients for each in client.result()]
        print(f"{len(times) / SECONDS:.0f} queries a second, all right, beside {loads} loads of {ROWS:,} rows")
        for kind in QUERIES:
            cuts = quantiles([seconds for name, seconds in times if name == kind], n=100, method="inclusive")
            print(f"  {kind}: the median is {cuts[49]:.2f} s, and the 99th percentile {cuts[98]:.2f} s")
        peak = warehouse.peak_resident_bytes()
        return judge(f"The peak memory is {peak >> 20} MiB, {peak / MEMORY:.2f} times the budget", peak <= MEMORY)
