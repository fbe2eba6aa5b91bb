"""Ask 22 questions derived from TPC-H, cold and warm, beside DuckDB and ClickHouse on their own tables."""
import math
import re
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from . import tpch
from .bars import draw_bars
from .warehouse import Session, Warehouse, await_quiet, clickhouse_session, duckdb_session, judge, started

TARGETS = {"single.toml": 0.5, "processes.toml": 0.75}
SMALL_QUERY = "SELECT r_name, COUNT(*) FROM small_nation JOIN small_region ON n_regionkey = r_regionkey GROUP BY r_name"
LOOKUP = "SELECT * FROM orders WHERE o_orderkey = {}"

Rows = list[list[object]]


def questions(scale: float) -> list[str]:
    text = Path(__file__).with_name("queries.sql").read_text().replace("$(share)", f"{0.0001 / scale:.10f}")
    return [query.strip() for query in text.split("\nGO\n")]


def for_peers(query: str) -> str:
    top = re.search(r"SELECT TOP (\d+)", query)
    return f"{query.replace(top[0], 'SELECT')} LIMIT {top[1]}" if top else query


def plain(cell: object) -> str:
    """Without the spaces that T-SQL pads char columns with, or the zeros that end a number or a time."""
    text = str(cell).rstrip()
    return text.rstrip("0").removesuffix(".") if re.fullmatch(r"[-\d: ]*\.\d+", text) else text


def same_cell(ours: object, theirs: object) -> bool:
    """Where DuckDB gives a double, T-SQL may cut a quotient off, as ClickHouse does."""
    if ours is None or theirs is None:
        return ours is theirs
    if isinstance(theirs, float) or isinstance(ours, float):
        places = min(max(len(str(ours).partition(".")[2]), 2), 6)
        return math.isclose(float(str(ours)), float(str(theirs)), rel_tol=1e-11, abs_tol=10**-places)
    return plain(ours) == plain(theirs)


def same_rows(ours: Rows, theirs: Rows) -> bool:
    return len(ours) == len(theirs) and all(
        same_cell(*cells) for rows in zip(ours, theirs) for cells in zip(*rows, strict=True))


@dataclass
class System:
    session: Session
    is_peer: bool
    loading_seconds: float
    cold: list[tuple[float, Rows]] = field(default_factory=list)
    warm: list[tuple[float, Rows]] = field(default_factory=list)

    def ask(self, query: str) -> tuple[float, Rows]:
        return self.session.timed(for_peers(query) if self.is_peer else query)

    def cold_seconds(self) -> float:
        return self.loading_seconds + sum(seconds for seconds, _ in self.cold)

    def warm_seconds(self) -> float:
        return sum(seconds for seconds, _ in self.warm)


def literal(file: Path) -> str:
    return "'" + str(file).replace("'", "''") + "'"


def fill_duckdb(session: Session, files: dict[str, Path]) -> None:
    for table, file in files.items():
        session.timed(f"CREATE TABLE {table} ({tpch.columns_of(table)});"
                      f"COPY {table} FROM {literal(file)} (DELIMITER '|', HEADER false); CHECKPOINT")


def fill_clickhouse(session: Session, files: dict[str, Path]) -> None:
    """Each table is ordered by its first column, as its file is. Without statistics, two queries take minutes."""
    session.timed("SET materialize_statistics_on_insert = 1")
    for table, file in files.items():
        columns = tpch.clickhouse_columns(table)
        session.timed(f"CREATE TABLE {table} ({columns}) ENGINE = MergeTree ORDER BY {columns.split()[0]}")
        session.timed(f"INSERT INTO {table} SELECT * FROM file({literal(file)}, CSV, '{columns}') SETTINGS "
                      "format_csv_delimiter = '|', input_format_csv_trim_whitespaces = 0, max_insert_threads = 1")


def fill_sixty(warehouse: Warehouse, files: dict[str, Path]) -> None:
    for table, file in files.items():
        warehouse.rows(tpch.create(table))
        warehouse.load(file, table)


def filled(name: str, files: dict[str, Path], held: ExitStack) -> System:
    folder = held.enter_context(tpch.scratch_folder())
    warehouse = held.enter_context(started(folder, name)) if name in TARGETS else None
    session = held.enter_context(
        warehouse.session() if warehouse else (duckdb_session if name == "DuckDB" else clickhouse_session)(folder))
    session.timed("SELECT 1")
    await_quiet()
    start = time.perf_counter()
    if warehouse:
        fill_sixty(warehouse, files)
    else:
        (fill_duckdb if name == "DuckDB" else fill_clickhouse)(session, files)
    return System(session, not warehouse, time.perf_counter() - start)


def judge_small_queries(name: str, session: Session) -> bool:
    session.timed("SELECT * INTO small_nation FROM nation; SELECT * INTO small_region FROM region")
    keys = session.timed("SELECT TOP 101 o_orderkey FROM orders ORDER BY o_totalprice")[1]
    met = []
    for what, queries in (("a lookup on the distribution key", [LOOKUP.format(*key) for key in keys]),
                          ("a join of two small tables", [SMALL_QUERY] * 101)):
        for query in queries:
            assert session.timed(query)[1]
        await_quiet()
        median = sorted(session.timed(query)[0] for query in queries)[50] * 1000
        met.append(judge(f"{name}: {what} takes {median:.1f} ms, the median of 101 (under 5)", median < 5))
    return all(met)


def judge_totals(name: str, systems: dict[str, System]) -> bool:
    ours, duckdb, clickhouse = systems[name], systems["DuckDB"], systems["ClickHouse"]
    ratio = ours.warm_seconds() / duckdb.warm_seconds()
    cold = ours.cold_seconds() / min(duckdb.cold_seconds(), clickhouse.cold_seconds())
    met = [judge(f"{name}, warm: {ratio:.2f} times DuckDB (at most {TARGETS[name]})", ratio <= TARGETS[name]),
           judge(f"{name}, from text to all answers: {cold:.2f} times the faster peer (under 1)", cold < 1)]
    if name == "single.toml":
        worst, number = max((pair[0][0] / pair[1][0], at) for at, pair in enumerate(zip(ours.warm, duckdb.warm), 1))
        ratio = ours.warm_seconds() / clickhouse.warm_seconds()
        met += [judge(f"{name}, warm: {ratio:.2f} times ClickHouse (under 1)", ratio < 1),
                judge(f"{name}, warm: the worst is query {number}, {worst:.2f} times DuckDB (at most 1)", worst <= 1)]
    return all(met)


def judge_answers(name: str, system: System, duckdb: System) -> bool:
    wrong = sorted({number for answers in (system.cold, system.warm) for number, (_, rows) in enumerate(answers, 1)
                    if not same_rows(rows, duckdb.warm[number - 1][1])})
    return judge(f"{name} gives DuckDB's answers{f', but not to {wrong}' if wrong else ''}", not wrong)


def print_times(systems: dict[str, System]) -> None:
    rows = {str(number + 1): [each.warm[number][0] for each in systems.values()] for number in range(22)}
    rows["All, warm"] = [each.warm_seconds() for each in systems.values()]
    rows["Loading"] = [each.loading_seconds for each in systems.values()]
    rows["All, cold"] = [each.cold_seconds() - each.loading_seconds for each in systems.values()]
    print(f"\n{'Seconds':>9}", *(f"{name:>15}" for name in systems))
    for title, seconds in rows.items():
        print(f"{title:>9}", *(f"{each:15.3f}" for each in seconds))


def run(scale: float, rounds: int, picture: Path) -> bool:
    files = {table: tpch.generated(table, scale) for table in tpch.TABLES}
    systems: dict[str, System] = {}
    with ExitStack() as held:
        for name in ("DuckDB", "ClickHouse", *TARGETS):
            system = systems[name] = filled(name, files, held)
            system.cold = [system.ask(query) for query in questions(scale)]
            print(f"{name} has answered cold, in {system.cold_seconds():.1f} s", flush=True)
        await_quiet()
        # They take turns at each query, so that a slow minute on the machine slows them alike.
        for query in questions(scale):
            timings = [{name: system.ask(query) for name, system in systems.items()} for _ in range(rounds)]
            for name, system in systems.items():
                system.warm.append(min((each[name] for each in timings), key=lambda timing: timing[0]))
        print_times(systems)
        met = [judge_small_queries(name, systems[name].session) for name in TARGETS]
    draw_bars(f"Seconds for each query, warm, at scale {scale:g}",
              {name: [seconds for seconds, _ in each.warm] for name, each in systems.items()}, 0.4 * scale, picture)
    met += [judge_answers(name, each, systems["DuckDB"]) for name, each in systems.items() if name != "DuckDB"]
    return all([*met, *(judge_totals(name, systems) for name in TARGETS)])
