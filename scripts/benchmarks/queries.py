"""Ask 22 questions derived from TPC-H: answers and times beside DuckDB's on its own tables."""
import math
import re
from contextlib import ExitStack
from pathlib import Path

from . import tpch
from .warehouse import Session, Warehouse, duckdb_session, judge, started

TARGETS = {"single.toml": 1.25, "processes.toml": 2}
SMALL_QUERY = "SELECT r_name, COUNT(*) FROM small_nation JOIN small_region ON n_regionkey = r_regionkey GROUP BY r_name"

Rows = list[list[object]]


def questions(scale: float) -> list[str]:
    text = Path(__file__).with_name("queries.sql").read_text().replace("$(share)", f"{0.0001 / scale:.10f}")
    return [query.strip() for query in text.split("\nGO\n")]


def for_duckdb(query: str) -> str:
    top = re.search(r"SELECT TOP (\d+)", query)
    return f"{query.replace(top[0], 'SELECT')} LIMIT {top[1]}" if top else query


def same_cell(ours: object, theirs: object) -> bool:
    """T-SQL pads char columns, and cuts a quotient off after six places where DuckDB gives a double."""
    if isinstance(theirs, float):
        return math.isclose(float(str(ours)), theirs, rel_tol=1e-12, abs_tol=1e-6)
    return str(ours).rstrip() == str(theirs).rstrip()


def same_rows(ours: Rows, theirs: Rows) -> bool:
    return len(ours) == len(theirs) and all(
        same_cell(*cells) for rows in zip(ours, theirs) for cells in zip(*rows, strict=True))


def fill_duckdb(session: Session, files: dict[str, Path]) -> None:
    for table, file in files.items():
        path = str(file).replace("'", "''")
        session.timed(f"CREATE TABLE {table} ({tpch.columns_of(table)});"
                      f"COPY {table} FROM '{path}' (DELIMITER '|', HEADER false); CHECKPOINT")


def fill_sixty(warehouse: Warehouse, files: dict[str, Path]) -> None:
    for table, file in files.items():
        warehouse.rows(tpch.create(table))
        warehouse.load(file, table)
    warehouse.rows("SELECT * INTO small_nation FROM nation; SELECT * INTO small_region FROM region")


def ask_all(scale: float, rounds: int) -> dict[str, list[tuple[float, Rows]]]:
    """The systems take turns at each query, so that a slow minute on the machine slows them alike."""
    files = {table: tpch.generated(table, scale) for table in tpch.TABLES}
    with ExitStack() as held:
        sessions = {"DuckDB": held.enter_context(duckdb_session(held.enter_context(tpch.scratch_folder())))}
        fill_duckdb(sessions["DuckDB"], files)
        for topology in TARGETS:
            warehouse = held.enter_context(started(held.enter_context(tpch.scratch_folder()), topology))
            fill_sixty(warehouse, files)
            sessions[topology] = held.enter_context(warehouse.session())
            small = sorted(sessions[topology].timed(SMALL_QUERY)[0] for _ in range(101))[50]
            print(f"{topology}: a join of two small tables takes {small * 1000:.1f} ms (the median of 101)", flush=True)
        best: dict[str, list[tuple[float, Rows]]] = {name: [] for name in sessions}
        for query in questions(scale):
            timings = [{name: session.timed(for_duckdb(query) if name == "DuckDB" else query)
                        for name, session in sessions.items()} for _ in range(rounds)]
            for name in sessions:
                best[name].append(min((each[name] for each in timings), key=lambda timing: timing[0]))
    return best


def run(scale: float, rounds: int) -> bool:
    ours = ask_all(scale, rounds)
    peer = ours.pop("DuckDB")
    print(f"\nScale {scale:g}, seconds, best of {rounds}\nQuery    Rows  DuckDB", *(f"{name:>15}" for name in ours))
    for number, (seconds, rows) in enumerate(peer):
        print(f"{number + 1:5} {len(rows):7} {seconds:7.3f}", *(f"{each[number][0]:15.3f}" for each in ours.values()))
    peer_total = sum(seconds for seconds, _ in peer)
    met = []
    for topology, answers in ours.items():
        wrong = [number + 1 for number, (_, rows) in enumerate(answers) if not same_rows(rows, peer[number][1])]
        total = sum(seconds for seconds, _ in answers)
        met += [judge(f"{topology} gives DuckDB's answers{f', but not to {wrong}' if wrong else ''}", not wrong),
                judge(f"{topology} takes {total:.2f} s, {total / peer_total:.2f} times DuckDB's {peer_total:.2f} s "
                      f"(at most {TARGETS[topology]})", total <= TARGETS[topology] * peer_total)]
    return all(met)
