"""Change tables: single-row INSERTs, a MERGE beside DuckDB's, and an archive's size beside DuckDB's zstd Parquet."""
import time
from pathlib import Path

from . import tpch
from .warehouse import Session, Warehouse, duckdb_session, judge, started

INSERTS = 10_000
MERGED_ROWS = 20_000_000
FACT_ROWS = 6_000_000
ACCOUNT = "id bigint NOT NULL, branch int, balance decimal(12,2), opened date, status varchar(10)"
MERGE = """MERGE INTO accounts USING news ON news.id = accounts.id
WHEN MATCHED THEN UPDATE SET balance = news.balance, status = news.status
WHEN NOT MATCHED THEN INSERT VALUES (news.id, news.branch, news.balance, news.opened, news.status)"""
# Each as its name and type, and its value in DuckDB's SQL for the row i.
FACT = [("id bigint", "i"), ("day date", "DATE '2024-01-01' + CAST(i // 20000 AS int)"),
        *((f"key{n} int", f"hash(i // {40 * n}, {n}) % {10 * n}") for n in range(1, 16)),
        *((f"label{n} varchar(30)", f"'category number ' || hash(i // {500 * n}, -{n}) % 12") for n in range(1, 16)),
        *((f"amount{n} decimal(12,2)", f"IF(hash(i, {n}) % 50 = 0, hash(i, -{n}) % 100, 0)") for n in range(1, 9))]


def insert_singly(warehouse: Warehouse, session: Session) -> list[bool]:
    session.timed("CREATE TABLE single (id int, note varchar(20)) WITH (DISTRIBUTION = HASH(id))")
    seconds = sum(session.timed(f"INSERT single VALUES ({i}, 'row number {i}')")[0] for i in range(INSERTS))
    session.timed("CREATE TABLE loaded WITH (DISTRIBUTION = HASH(id)) AS SELECT * FROM single")
    time.sleep(1)
    query = "SELECT COUNT(*), MAX(note) FROM {} WHERE id % 3 = 0"
    pairs = [[session.timed(query.format(table))[0] for table in ("loaded", "single")] for _ in range(101)]
    in_bulk, singly = (sorted(times)[50] for times in zip(*pairs))
    segments = warehouse.last_job()["segments_read"]
    return [judge(f"{INSERTS / seconds:.0f} single-row INSERTs a second (at least 100)", INSERTS / seconds >= 100),
            judge(f"They leave {segments} segments on 60 distributions (at most 4 each)", int(str(segments)) <= 240),
            judge(f"A query then takes {singly * 1000:.1f} ms, and {in_bulk * 1000:.1f} ms after a bulk load "
                  "(at most 1.25 times)", singly <= 1.25 * in_bulk)]


def fill_both(warehouse: Warehouse, peer: Session, file: Path, table: str, columns: str, rows: str) -> None:
    peer.timed(f"CREATE TABLE {table} ({columns}); INSERT INTO {table} {rows}; COPY {table} TO '{file}'; CHECKPOINT")
    warehouse.rows(f"CREATE TABLE {table} ({columns}) WITH (DISTRIBUTION = HASH(id))")
    warehouse.load(file, table)
    file.unlink()


def merge(warehouse: Warehouse, session: Session, peer: Session, file: Path, rounds: int) -> list[bool]:
    values = "SELECT i, i % 977, hash(i, {}) % 1000000 / 100, DATE '2000-01-01' + CAST(i % 9000 AS int), '{}' FROM {}"
    fill_both(warehouse, peer, file, "accounts", ACCOUNT, values.format(0, "open", f"range({MERGED_ROWS}) r(i)"))
    timings = []
    for turn in range(rounds):
        for each in (session, peer):
            each.timed("DROP TABLE IF EXISTS news")
        # Nine in ten are updates, spread over the whole table.
        ids = f"(SELECT 111 * n + {turn} FROM range({MERGED_ROWS // 100}) r(n)) r(i)"
        fill_both(warehouse, peer, file, "news", ACCOUNT, values.format(turn + 1, "changed", ids))
        timings.append([each.timed(MERGE + ";")[0] for each in (session, peer)])
    ours, theirs = (min(times) for times in zip(*timings))
    totals = "SELECT status, COUNT(*), SUM(balance) FROM accounts GROUP BY status ORDER BY status"
    answers = [[[str(cell) for cell in row] for row in each.timed(totals)[1]] for each in (session, peer)]
    return [judge("The MERGE gives DuckDB's rows", answers[0] == answers[1]),
            judge(f"A MERGE of 1% into {MERGED_ROWS:,} rows takes {ours:.2f} s, {ours / theirs:.2f} times DuckDB's "
                  f"{theirs:.2f} s (at most 2)", ours <= 2 * theirs)]


def archive(warehouse: Warehouse, session: Session, peer: Session, folder: Path) -> list[bool]:
    fill_both(warehouse, peer, folder / "rows.csv", "fact", ", ".join(column for column, _ in FACT),
              f"SELECT {', '.join(value for _, value in FACT)} FROM range({FACT_ROWS}) r(i)")
    before = set(warehouse.folder.glob("store/*/*.parquet"))
    session.timed("ALTER INDEX ALL ON fact REBUILD WITH (DATA_COMPRESSION = COLUMNSTORE_ARCHIVE)")
    segments = set(warehouse.folder.glob("store/*/*.parquet")) - before
    for segment in segments:
        peer.timed(f"COPY (FROM '{segment}') TO '{folder / segment.name}' (FORMAT parquet, COMPRESSION zstd)")
    ours = sum(segment.stat().st_size for segment in segments)
    theirs = sum((folder / segment.name).stat().st_size for segment in segments)
    return [judge(f"An archive of {FACT_ROWS:,} rows of {len(FACT)} columns takes {ours / 1e6:.1f} MB, "
                  f"{ours / theirs:.2f} times DuckDB's {theirs / 1e6:.1f} MB (at most 1)", ours <= theirs)]


def run(rounds: int) -> bool:
    with (tpch.scratch_folder() as data, tpch.scratch_folder() as folder, started(data, "single.toml") as warehouse,
          warehouse.session() as session, duckdb_session(folder) as peer):
        return all([*insert_singly(warehouse, session), *merge(warehouse, session, peer, folder / "rows.csv", rounds),
                    *archive(warehouse, session, peer, folder)])
