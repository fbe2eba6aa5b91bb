"""Ten times the data, the partitions and the tables: how time and memory grow."""
import time
from collections.abc import Callable

from . import queries, tpch
from .warehouse import Session, Warehouse, await_quiet, judge, started

MEMORY = 2**30


def more_data(warehouse: Warehouse, session: Session, factor: int) -> Callable[[], object]:
    files = {table: tpch.generated(table, 0.3 * factor) for table in tpch.TABLES}

    def work() -> object:
        queries.fill_sixty(warehouse, files)
        return [session.timed(query) for query in queries.questions(0.3 * factor)]
    return work


def more_partitions(warehouse: Warehouse, session: Session, factor: int) -> Callable[[], object]:
    parts = 10 * factor
    session.timed("CREATE TABLE t (id int, part int) WITH (DISTRIBUTION = HASH(id), "
                  f"PARTITION (part RANGE RIGHT FOR VALUES ({', '.join(map(str, range(1, parts)))})))")
    file = warehouse.folder / "rows.csv"
    file.write_text("".join(f"{row},{row % parts}\n" for row in range(30_000 * parts)))

    def work() -> object:
        warehouse.load(file, "t")
        for least in range(10):
            assert session.timed(f"SELECT COUNT(*) FROM t WHERE id >= {least}")[1] == [[30_000 * parts - least]]
        return session.timed("DELETE t WHERE id % 1000 = 0")
    return work


def more_tables(_: Warehouse, session: Session, factor: int) -> Callable[[], object]:
    def work() -> object:
        for number in range(300 * factor):
            batch = f"CREATE TABLE t{number} (a int); INSERT t{number} VALUES ({number}); SELECT a FROM t{number}"
            assert session.timed(batch)[1] == [[number]]
        return session.timed("SELECT COUNT(*) FROM sys.columns")
    return work


def measure(prepare: Callable[[Warehouse, Session, int], Callable[[], object]], factor: int) -> tuple[float, int]:
    with (tpch.scratch_folder() as folder, started(folder, "single.toml", f"node.memory={MEMORY}") as warehouse,
          warehouse.session() as session):
        work = prepare(warehouse, session, factor)
        await_quiet()
        start = time.perf_counter()
        work()
        return time.perf_counter() - start, warehouse.peak_resident_bytes()


def run() -> bool:
    met = []
    for what, prepare in (("data", more_data), ("partitions", more_partitions), ("tables", more_tables)):
        (less, _), (more, peak) = measure(prepare, 1), measure(prepare, 10)
        met += [judge(f"Ten times the {what}: {less:.2f} s to {more:.2f} s, {more / less:.1f} times (at most 12)",
                      more <= 12 * less),
                judge(f"  It peaks at {peak / MEMORY:.2f} of node.memory (under 1)", peak < MEMORY)]
    return all(met)
