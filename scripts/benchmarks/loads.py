"""Loads of files in the shapes that users have, beside DuckDB."""
import json
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import astuple, dataclass
from pathlib import Path

from . import tpch
from .contest import PEER, Answer, Options, Outcome, judge_outcomes, keep_better, print_heading, print_line
from .queries import literal
from .query_sets import EVERYDAY, Query, Table, spelled, tpch_table
from .ratios import SINGLE
from .warehouse import await_quiet, duckdb_session, judge, started

WIDE_COLUMNS = 300
WIDE_ROWS_PER_SCALE = 200_000
SMALL_FILES = 1000
LINEITEM_TOTALS = ("SUM(CAST(l_orderkey AS bigint)), SUM(l_extendedprice), SUM(l_tax), MAX(l_receiptdate), "
                   "SUM(CAST({LEN(l_comment + '.') => length(l_comment || '.')} AS bigint))")
TICKET_TOTALS = ("SUM(CAST(id AS bigint)), SUM(amount), COUNT(closed), MAX(due), SUM(CAST(DAY(opened) AS bigint)), "
                 "SUM(CAST({LEN => length}(details) + {LEN => length}(author) AS bigint))")


@dataclass
class Rows:
    """A table, and the statement with which DuckDB fills it."""
    name: str
    create: Query
    fill: str


@dataclass
class Load:
    name: str
    most: float
    rows: Callable[[float], Rows]
    totals: str
    # The file's name, and what follows it in DuckDB's COPY TO.
    file: str
    written: str = "(HEADER)"
    key: str = ""
    creates: bool = False


def rows_of(table: Table) -> Rows:
    return Rows(table.name, table.create, table.copy_into_peer())


def lineitem(scale: float) -> Rows:
    return rows_of(tpch_table("lineitem", scale))


def orders(scale: float) -> Rows:
    return rows_of(tpch_table("orders", scale))


def tickets(scale: float) -> Rows:
    return rows_of(next(each for each in EVERYDAY.tables(scale) if each.name == "tickets"))


def wide(scale: float) -> Rows:
    kinds = [("int", "{} % 100000"), ("decimal(9,2)", "{} % 1000000 / 100"), ("varchar(20)", "'kind ' || {} % 50"),
             ("date", "DATE '2020-01-01' + CAST({} % 2000 AS int)"), ("int", "NULLIF({} % 5, 0)")]
    columns = [(f"c{i}", *kinds[i % len(kinds)]) for i in range(WIDE_COLUMNS)]
    declared = ", ".join(f"{name} {kind}" for name, kind, _ in columns)
    made = ", ".join(value.format(f"hash(range, '{name}')") for name, _, value in columns)
    return Rows("wide", spelled("wide", f"CREATE TABLE wide ({declared}) {{WITH (DISTRIBUTION = HASH(c0)) => }}"),
                f"INSERT INTO wide SELECT {made} FROM range({int(WIDE_ROWS_PER_SCALE * scale)})")


LOADS = [
    Load("parquet", 0.4, lineitem, LINEITEM_TOTALS, "lineitem.parquet", "(FORMAT parquet)"),
    Load("quoted", 0.35, tickets, TICKET_TOTALS, "tickets.csv"),
    Load("text_key", 0.35, tickets, TICKET_TOTALS, "tickets.csv", key="author"),
    Load("gzip", 0.5, lineitem, LINEITEM_TOTALS, "lineitem.csv.gz"),
    Load("wide", 0.5, wide, "SUM(CAST(c0 AS bigint)), SUM(c151), MAX(c297), MAX(c298), COUNT(c299)", "wide.csv"),
    Load("small_files", 0.5, orders, "SUM(o_orderkey), SUM(o_totalprice), MAX(o_orderdate)", "orders"),
    Load("create", 0.5, lineitem, LINEITEM_TOTALS, "lineitem.csv", creates=True),
    Load("create_quoted", 0.5, tickets, TICKET_TOTALS, "tickets.csv", creates=True),
]


def cut_into_files(whole: Path, folder: Path) -> None:
    header, *lines = whole.read_bytes().splitlines(keepends=True)
    folder.mkdir()
    for number in range(SMALL_FILES):
        own = lines[number * len(lines) // SMALL_FILES:(number + 1) * len(lines) // SMALL_FILES]
        (folder / f"{number:04}.csv").write_bytes(header + b"".join(own))


def write_file(load: Load, rows: Rows, file: Path) -> None:
    """A name with no suffix is a folder of small files."""
    with tpch.scratch_folder() as scratch, duckdb_session(scratch) as session:
        draft = scratch / (file.name if file.suffix else "whole.csv")
        session.timed(f"{rows.create.theirs}; {rows.fill}; COPY {rows.name} TO {literal(draft)} {load.written}")
        if not file.suffix:
            cut_into_files(draft, scratch / file.name)
        shutil.move(scratch / file.name, file)


def totals_of(load: Load, rows: Rows) -> Query:
    return spelled(load.name, f"SELECT COUNT(*), {load.totals} FROM {rows.name}")


def time_peer(load: Load, rows: Rows, file: Path) -> Answer:
    if load.creates:
        statement = f"CREATE TABLE {rows.name} AS FROM read_csv({literal(file)})"
    elif file.is_dir():
        # COPY would work out each file's layout anew, which takes it far longer.
        statement = f"INSERT INTO {rows.name} FROM read_csv({literal(file / '*.csv')})"
    else:
        statement = f"COPY {rows.name} FROM {literal(file)}"
    with tpch.scratch_folder() as folder, duckdb_session(folder) as session:
        session.timed("SET preserve_insertion_order = false")
        if not load.creates:
            session.timed(rows.create.theirs)
        seconds, _ = session.timed(statement)  # Its commit syncs.
        return Answer(seconds, session.timed(totals_of(load, rows).theirs)[1])


def time_sixty(load: Load, rows: Rows, file: Path, topology: str) -> Answer:
    with tpch.scratch_folder() as folder, started(folder, topology) as warehouse:
        if not load.creates:
            warehouse.rows(rows.create.ours.replace("HASH(id)", f"HASH({load.key or 'id'})"))
        start = time.perf_counter()
        warehouse.load(file, rows.name, *(["--create"] if load.creates else []))
        return Answer(time.perf_counter() - start, warehouse.rows(totals_of(load, rows).ours))


def play(load: Load, options: Options, folder: Path) -> Outcome:
    rows, file, remembered = load.rows(options.scale), folder / load.file, folder / f"{load.name}.json"
    if not file.exists():
        write_file(load, rows, file)
    earlier = Answer(*json.loads(remembered.read_text())) if remembered.exists() else None
    outcome = Outcome(totals_of(load, rows))
    for _ in range(options.rounds):
        for name in (PEER, *options.topologies):
            if not options.keep:
                await_quiet()
            keep_better(outcome, name, time_sixty(load, rows, file, name) if name != PEER
                        else earlier or time_peer(load, rows, file))
    remembered.write_text(json.dumps(astuple(outcome.answers[PEER])))
    print_line(load.name, outcome.answers, options.topologies)
    return outcome


def run_loads(options: Options) -> bool:
    """Load Parquet, quoted text, gzip, wide rows, small files and a new table, beside DuckDB."""
    if unknown := set(options.only) - {each.name for each in LOADS}:
        raise SystemExit(f"There is no load named {', '.join(sorted(unknown))}.")
    chosen = [each for each in LOADS if not options.only or each.name in options.only]
    with ExitStack() as held:
        folder = (options.keep or held.enter_context(tpch.scratch_folder())).absolute() / f"loads-{options.scale:g}"
        folder.mkdir(parents=True, exist_ok=True)
        print_heading("ms", options.topologies)
        outcomes = [play(each, options, folder) for each in chosen]
    met = [judge_outcomes(outcomes, name, None, None) for name in options.topologies]
    for load, outcome in zip(chosen, outcomes) if SINGLE in options.topologies else []:
        ratio = outcome.answers[SINGLE].seconds / outcome.answers[PEER].seconds
        met.append(judge(f"{load.name}: {ratio:.2f} times DuckDB (at most {load.most})", ratio <= load.most))
    return all(met)
