"""Many partitions, a million segments and 10,000 tables."""
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from . import tpch
from .warehouse import Session, Warehouse, judge, started

PARTS = ["partitions", "segments", "tables"]
MEBIBYTE = 2**20
DIGITS = "(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))"


def numbers(count: int) -> str:
    """A table whose column n counts from 0."""
    places = range(len(str(count - 1)))
    total = " + ".join(f"{10**place} * d{place}.d" for place in places)
    sources = ", ".join(f"{DIGITS} d{place} (d)" for place in places)
    return f"(SELECT n FROM (SELECT {total} n FROM {sources}) every WHERE n < {count}) numbers"


def best(session: Session, batch: str, rounds: int = 5) -> float:
    return min(session.timed(batch)[0] for _ in range(rounds))


def resident_bytes(warehouse: Warehouse) -> int:
    return int(Path(f"/proc/{warehouse.pid}/status").read_text().split("VmRSS:")[1].split()[0]) * 1024


def costs_of(rows: int, partitions: int) -> dict[str, float]:
    """Of a table whose rows come with their days mixed."""
    boundaries = ", ".join(f"'{time.strftime('%F', time.gmtime(86_400 * day))}'" for day in range(1, partitions))
    layout = f", PARTITION (day RANGE RIGHT FOR VALUES ({boundaries}))" if partitions > 1 else ""
    total = "SELECT SUM(amount) FROM t"
    with tpch.scratch_folder() as folder:
        with started(folder, "single.toml") as warehouse, warehouse.session() as session:
            session.timed("CREATE TABLE t (id int, day date, amount decimal(12,2), note varchar(20)) "
                          f"WITH (DISTRIBUTION = HASH(id){layout})")
            inserting, _ = session.timed("INSERT t SELECT n, DATEADD(day, n % 2000, '1970-01-01'), n % 9973 / 7.0, "
                                         f"CONCAT('note ', n % 1009) FROM {numbers(rows)}")
            costs = {"ms to insert": 1000 * inserting, "ms to sum": 1000 * session.timed(total)[0],
                     "ms to sum again": 1000 * best(session, total),
                     "ms to sum one day": 1000 * best(session, total + " WHERE day = '1972-02-02'"),
                     "MiB of memory": warehouse.peak_resident_bytes() / MEBIBYTE}
        files = list(folder.glob("store/*/*.parquet"))
        blocks = sum(each.stat().st_blocks for each in [*files, folder / "catalog.db"])
        return costs | {"files": len(files), "MiB on disk": blocks * 512 / MEBIBYTE}


def many_partitions(rows: int, rounds: int) -> list[bool]:
    print(f"{rows:,} rows in 2,000 partitions, against none")
    runs = [(costs_of(rows, 2000), costs_of(rows, 1)) for _ in range(rounds)]
    met = []
    for what in runs[0][0]:
        divided, whole = (min(run[side][what] for run in runs) for side in (0, 1))
        met.append(judge(f"  {divided:.1f} {what} against {whole:.1f}, {divided / whole:.2f} times (at most 2)",
                         divided <= 2 * whole))
    return met


def multiply_segments(catalog: Path, count: int) -> None:
    """Lists full copies of the first load's segments. They have no files, so a query has to skip them."""
    with closing(sqlite3.connect(catalog)) as stored, stored:
        stored.execute("PRAGMA synchronous = OFF")
        stored.execute(
            "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ?) "
            "INSERT INTO segments SELECT NULL, table_id, distribution, printf('j%d-s0-d%d-0.parquet', 1e6 + n, "
            "distribution), bytes, checksum, 1048576, added_by, NULL, partition, runs, summaries, delta "
            "FROM copies CROSS JOIN (SELECT * FROM segments ORDER BY id LIMIT 60)", (count // 60,))


def many_segments(count: int) -> list[bool]:
    values = ["n", "n * 1000003e0", "DATEADD(day, {0}, CAST('2020-01-01' AS date))", "CAST(n AS bigint) * 4001",
              "n % 7", "n % 200000", "CAST(n % 9973 / 7.0 AS decimal(12,2))", "CAST(n % 11 / 100.0 AS decimal(4,2))",
              "DATEADD(second, n, CAST('2020-01-01' AS datetime2))", "NULLIF(n % 50, 0)", "CAST(n % 2 AS bit)",
              "CHAR(65 + n % 3)", "CONCAT('note ', n)", "CONCAT('city ', n % 500)", "IIF(n % 3 = 0, 'AIR', 'RAIL')"]
    select = f"SELECT {', '.join(f'{each} c{i}' for i, each in enumerate(values))} FROM {numbers(100_000)}"
    one_day = "SELECT SUM(c6) FROM t WHERE c2 = '2020-01-02'"
    with tpch.scratch_folder() as folder:
        with started(folder, "single.toml") as warehouse:
            warehouse.rows(f"CREATE TABLE t WITH (DISTRIBUTION = HASH(c0)) AS {select.format(0)}; "
                           f"INSERT t {select.format(1)}")
        with started(folder, "single.toml") as warehouse:
            expected = warehouse.rows(one_day)
            before = resident_bytes(warehouse)
        multiply_segments(folder / "catalog.db", count)
        start = time.perf_counter()
        with started(folder, "single.toml") as warehouse, warehouse.session() as session:
            assert session.timed(one_day)[1] == expected
            print(f"{count:,} segments of {len(values)} columns")
            print(f"  {time.perf_counter() - start:.2f} s from the start to the first answer")
            kept = (resident_bytes(warehouse) - before) / count / len(values)
            for what, batch in (("sum one day, skipping the rest", one_day),
                                ("plan a scan of them all", "EXPLAIN SELECT c4, SUM(c6) FROM t GROUP BY c4"),
                                ("insert a row", "INSERT t (c0) VALUES (1)")):
                print(f"  {1000 * best(session, batch, 3):.0f} ms to {what}")
            print(f"  {(folder / 'catalog.db').stat().st_size / MEBIBYTE:.0f} MiB of catalog on disk")
            peak = (warehouse.peak_resident_bytes() - before) / count / len(values)
            return [judge(f"  {kept:.1f} bytes of memory for each column of a segment after the first answer "
                          f"(at most 35), and {peak:.1f} at the peak", kept <= 35)]


LOOKUPS = ["SELECT name FROM sys.columns WHERE object_id = OBJECT_ID('t7')",
           "SELECT * FROM sys.tables WHERE name = 't7'",
           "SELECT * FROM sys.objects WHERE name = 'key7'",
           "SELECT OBJECT_NAME(c.object_id), c.name FROM sys.columns c JOIN sys.tables t "
           "ON t.object_id = c.object_id WHERE t.name = 't7'",
           "SELECT * FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = 't7'",
           "SELECT OBJECT_ID('missing')"]
SURVEYS = [f"SELECT COUNT(*) FROM {view}" for view in (
    "sys.tables", "sys.objects", "sys.columns", "INFORMATION_SCHEMA.COLUMNS", "sys.partitions", "sys.sixty_skew",
    "sys.dm_pdw_nodes_db_partition_stats")] + ["EXEC sp_sixty_advise"]


def add_tables(session: Session, first: int, end: int) -> None:
    """One in ten has rows, and is queried."""
    columns = ", ".join(f"c{i} int" for i in range(9))
    for start in range(first, end, 100):
        session.timed("BEGIN TRAN; " + "".join(
            f"CREATE TABLE t{n} (id int NOT NULL, {columns}, CONSTRAINT key{n} PRIMARY KEY NONCLUSTERED (id) "
            "NOT ENFORCED);" for n in range(start, start + 100)) + "COMMIT")
        session.timed("".join(f"INSERT t{n} (id, c0) VALUES (1, 1), (2, 1);"
                              f"SELECT COUNT(*) FROM t{n} a JOIN t0 b ON a.c0 = b.id;"
                              for n in range(start, start + 100, 10)))


def many_tables(count: int) -> list[bool]:
    with tpch.scratch_folder() as folder:
        with started(folder, "single.toml") as warehouse, warehouse.session() as session:
            add_tables(session, 0, 100)
            few = [best(session, each, 20) for each in LOOKUPS]
            start = time.perf_counter()
            add_tables(session, 100, count)
            print(f"{count:,} tables of 10 columns, made in {time.perf_counter() - start:.1f} s")
            many = [best(session, each, 20) for each in LOOKUPS]
            met = [judge(f"  {1000 * more:.2f} ms, and {1000 * less:.2f} with 100 tables (at most twice): {batch[:70]}",
                         more <= 2 * less) for batch, less, more in zip(LOOKUPS, few, many)]
            for batch in SURVEYS:
                print(f"  {1000 * best(session, batch, 1):.0f} ms: {batch}")
        start = time.perf_counter()
        with started(folder, "single.toml") as warehouse:
            warehouse.rows(LOOKUPS[0])
            print(f"  {time.perf_counter() - start:.2f} s from the start to the first answer")
    return met


def run(only: list[str], scale: float, rounds: int) -> bool:
    met = []
    if "partitions" in only:
        met += many_partitions(int(200_000 * scale), rounds)
    if "segments" in only:
        met += many_segments(int(1_000_000 * scale))
    if "tables" in only:
        met += many_tables(int(10_000 * scale))
    return all(met)
