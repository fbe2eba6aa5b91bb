"""Load from a store that is 30 ms away, query external Parquet and export it, beside local loads and DuckDB."""
import os
import shutil
import subprocess
import time
from pathlib import Path

from stores import proxy, servers

from . import tpch
from .queries import literal
from .ratios import PROCESSES, SINGLE
from .warehouse import SIXTY, Warehouse, await_quiet, duckdb_session, judge, started

PARTS = ["store", "files"]
CREATE = tpch.create("lineitem")
TOTALS = "SELECT COUNT(*), SUM(l_quantity) FROM lineitem"
CREDENTIAL = f"CREDENTIAL = (IDENTITY = 'S3 Access Key', SECRET = '{servers.S3_USER}:{servers.S3_SECRET}')"
QUERIES = {
    "a sum over a year": "SELECT COUNT(*), SUM(l_extendedprice * l_discount) FROM {} WHERE l_quantity < 24 "
                         "AND l_shipdate >= '1994-01-01' AND l_shipdate < '1995-01-01'",
    "groups of two modes": "SELECT l_returnflag, COUNT(*), SUM(l_quantity) FROM {} "
                           "WHERE l_shipmode IN ('MAIL', 'SHIP') GROUP BY l_returnflag ORDER BY 1",
}


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def time_copy(topology: str, origin: str, location: str, rounds: int) -> tuple[float, float, list[list[object]]]:
    """The best seconds, the control process's processor seconds then, and what was loaded."""
    def once() -> tuple[float, float, list[list[object]]]:
        with tpch.scratch_folder() as folder, started(folder, topology, f"copy.hosts=['{origin}']") as warehouse:
            warehouse.rows(CREATE)
            await_quiet()
            start, before = time.perf_counter(), processor_seconds(warehouse.pid)
            warehouse.rows(f"COPY INTO lineitem FROM '{location}' WITH ({CREDENTIAL}, FIELDTERMINATOR = '|')")
            return time.perf_counter() - start, processor_seconds(warehouse.pid) - before, warehouse.rows(TOTALS)

    return min((once() for _ in range(rounds)), key=lambda each: each[0])


def upload(file: Path, url: str) -> None:
    subprocess.run(["curl", "--silent", "--fail", "--aws-sigv4", "aws:amz:us-east-1:s3", "--upload-file", file,
                    "--user", f"{servers.S3_USER}:{servers.S3_SECRET}", url,
                    "--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"], check=True)


def compare_store(scale: float, rounds: int) -> bool:
    large, small = tpch.generated("lineitem", scale), tpch.generated("lineitem", round(scale / 8, 2))
    met = []
    with tpch.scratch_folder() as folder, servers.minio(folder) as port:
        upload(large, f"http://127.0.0.1:{port}/lake/large")
        upload(small, f"http://127.0.0.1:{port}/lake/small")
        between = proxy.Proxy(port)
        between.behave(proxy.Mischief(delay=0.03))
        for topology in (SINGLE, PROCESSES):
            local, _, expected = time_copy(topology, between.url, str(large.absolute()), rounds)
            remote, control, loaded = time_copy(topology, between.url, f"{between.url}/lake/large", rounds)
            met.append(judge(f"{topology}: {remote:.2f} s from the store, and {local:.2f} s from a file, which is "
                             f"{remote / local:.2f} times (at most 1.3)", remote <= 1.3 * local and loaded == expected))
        _, less, _ = time_copy(PROCESSES, between.url, f"{between.url}/lake/small", rounds)
        met.append(judge(f"The control process works for {control:.2f} s, and {less:.2f} s for an eighth of the rows",
                         control <= less + 0.1))
    return all(met)


def judge_ratio(work: str, ours: float, theirs: float, most: float) -> bool:
    return judge(f"{work}: {ours:.3f} s, {ours / theirs:.2f} times DuckDB (at most {most})", ours <= most * theirs)


def compare_queries(warehouse: Warehouse, files: Path, rounds: int) -> bool:
    met = []
    for name, query in QUERIES.items():
        with tpch.scratch_folder() as scratch, duckdb_session(scratch) as peer, warehouse.session() as session:
            peer.timed("SELECT 1")
            session.timed("DBCC DROPCLEANBUFFERS")
            await_quiet()
            theirs = [peer.timed(query.format(literal(files / "*.parquet"))) for _ in range(rounds + 1)]
            ours = [session.timed(query.format("outside")) for _ in range(rounds + 1)]
        if [str(row[1]) for row in ours[0][1]] != [str(row[1]) for row in theirs[0][1]]:
            raise RuntimeError(f"The answers differ: {ours[0][1]} and {theirs[0][1]}")
        met.append(judge_ratio(f"  {name}, at first", ours[0][0], theirs[0][0], 0.7))
        met.append(judge_ratio(f"  {name}, warm", min(each[0] for each in ours), min(each[0] for each in theirs), 0.7))
    return all(met)


def compare_files(scale: float, rounds: int) -> bool:
    table = tpch.generated("lineitem", scale)
    met = []
    with tpch.scratch_folder() as root, duckdb_session(root) as peer:
        peer.timed(f"CREATE TABLE lineitem ({tpch.columns_of('lineitem')}); COPY lineitem FROM {literal(table)}; "
                   "CHECKPOINT; SET preserve_insertion_order = false")
        export = f"COPY lineitem TO {literal(root / 'theirs')} (FORMAT parquet, PER_THREAD_OUTPUT, OVERWRITE)"
        theirs = min(peer.timed(export)[0] for _ in range(rounds))
        for topology in (SINGLE, PROCESSES):
            with tpch.scratch_folder() as folder, started(folder, topology) as warehouse:
                place = "DATA_SOURCE = here, FILE_FORMAT = parquet"
                warehouse.rows(f"{CREATE}; CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = {literal(root)}); "
                               "CREATE EXTERNAL FILE FORMAT parquet WITH (FORMAT_TYPE = PARQUET)")
                warehouse.rows(f"CREATE EXTERNAL TABLE outside ({tpch.columns_of('lineitem')}) "
                               f"WITH (LOCATION = 'theirs', {place})")
                print(topology)
                met.append(compare_queries(warehouse, root / "theirs", rounds))
                warehouse.load(table, "lineitem")
                ours, commands = [], []
                with warehouse.session() as session:
                    for _ in range(rounds):
                        await_quiet()
                        ours.append(session.timed(f"CREATE EXTERNAL TABLE ours WITH (LOCATION = 'ours', {place}) "
                                                  "AS SELECT * FROM lineitem; DROP EXTERNAL TABLE ours")[0])
                        start = time.perf_counter()
                        subprocess.run([SIXTY, "sql", "--data", folder, "-q", "SELECT * FROM lineitem", "--output",
                                        root / "ours/one.parquet"], check=True, capture_output=True)
                        commands.append(time.perf_counter() - start)
                        shutil.rmtree(root / "ours")
                met.append(judge_ratio("  CREATE EXTERNAL TABLE AS SELECT", min(ours), theirs, 0.5))
                met.append(judge_ratio("  sql --output", min(commands), theirs, 0.5))
    return all(met)


def run(parts: list[str], gigabytes: float, rounds: int) -> bool:
    scale = round(gigabytes * 1e9 / tpch.LINEITEM_BYTES_PER_SCALE, 2)
    return all([(compare_store if part == "store" else compare_files)(scale, rounds) for part in parts])
