"""The tables and queries that sixty and DuckDB are compared on.

The files in sets/ hold batches that GO lines divide. Each starts with a comment that names it. Where the two
spell something differently, it is written `{T-SQL => DuckDB's SQL}`.
"""
import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import tpch
from .queries import for_peers, literal, questions
from .warehouse import duckdb_session

FOLDER = Path(__file__).with_name("sets")
SPELLINGS = re.compile(r"\{([^{}]*?)\s+=>\s([^{}]*)\}")
TICKETS_PER_SCALE = 3_000_000
SAMPLE = "SELECT {} FROM tickets WHERE id < 200 ORDER BY id"


@dataclass
class Query:
    name: str
    ours: str
    # Empty if DuckDB has nothing like it.
    theirs: str
    # It is not timed, and shows values that the query only adds up.
    sample: "Query | None" = None


@dataclass
class Table:
    name: str
    create: Query
    file: Path

    def copy_into_peer(self) -> str:
        return f"COPY {self.name} FROM {literal(self.file)} (DELIMITER '|', HEADER false, QUOTE '\"', ESCAPE '\"')"


@dataclass
class QuerySet:
    # It changes whenever the rows do, so that stale data is not used.
    data_name: Callable[[], str]
    tables: Callable[[float], list[Table]]
    queries: Callable[[float], list[Query]]
    # If set, times are shown for each of so many rows at scale 1.
    rows_timed: int = 0


def spelled(name: str, text: str) -> Query:
    theirs = re.sub(r"(?<![\w'])N'", "'", SPELLINGS.sub(r"\2", text))
    return Query(name, SPELLINGS.sub(r"\1", text), for_peers(theirs))


def batches(file: str) -> list[tuple[str, str]]:
    texts = [each.strip() for each in (FOLDER / file).read_text().split("\nGO\n")]
    return [(text.removeprefix("-- ").partition(":")[0], text) for text in texts]


def read_queries(file: str) -> list[Query]:
    return [spelled(name, text) for name, text in batches(file)]


def tpch_table(name: str, scale: float) -> Table:
    return Table(name, Query(name, tpch.create(name), f"CREATE TABLE {name} ({tpch.columns_of(name)})"),
                 tpch.generated(name, scale))


def tpch_tables(scale: float) -> list[Table]:
    return [tpch_table(name, scale) for name in tpch.TABLES]


def tpch_queries(scale: float) -> list[Query]:
    return [spelled(str(number), text) for number, text in enumerate(questions(scale), 1)]


def data_name(name: str) -> str:
    sources = (FOLDER / "dice.sql").read_bytes() + (FOLDER / f"{name}_tables.sql").read_bytes()
    return f"{name}-{hashlib.sha256(sources).hexdigest()[:8]}"


def generated_tables(name: str, scale: float) -> list[Table]:
    """After a first batch of macros, each has a CREATE TABLE and a SELECT, with which DuckDB makes the rows."""
    (_, macros), *definitions = batches(f"{name}_tables.sql")
    folder = tpch.CACHE / f"{data_name(name)}-{scale:g}"
    tables = [Table(table, spelled(table, text.partition(";\n")[0]), folder / f"{table}.txt")
              for table, text in definitions]
    if folder.exists():
        return tables
    with tpch.scratch_folder() as scratch, duckdb_session(scratch) as session:
        (scratch / "files").mkdir()
        session.timed((FOLDER / "dice.sql").read_text().replace("$(scale)", f"{scale:f}") + macros)
        for table, (_, text) in zip(tables, definitions):
            rows = text.partition(";\n")[2]
            session.timed(f"{table.create.theirs}; INSERT INTO {table.name} {rows}; COPY {table.name} TO "
                          f"{literal(scratch / 'files' / table.file.name)} (DELIMITER '|', HEADER false)")
        (scratch / "files").rename(folder)
    return tables


def function_queries(_scale: float) -> list[Query]:
    totals = {"number": ("SUM(CAST({} AS float))", "SUM(CAST({} AS double))"),
              "text": ("SUM(CAST(LEN({}) AS bigint))", "SUM(length({}))"),
              "binary": ("SUM(CAST(DATALENGTH({}) AS bigint))", "SUM(octet_length({}))"),
              "time": ("COUNT(*), MAX({})", "COUNT(*), MAX({})")}
    queries = []
    for line in (FOLDER / "functions.txt").read_text().splitlines():
        if not line or line.startswith(("#", "fixed ")):
            continue
        name, kind, spellings = line.split(maxsplit=2)
        ours, _, theirs = spellings.partition(" => ")
        theirs = ours if theirs == "the same" else theirs
        if kind == "rows":
            queries.append(Query(name, f"SELECT SUM(CAST(LEN(value) AS bigint)) FROM tickets CROSS APPLY {ours}",
                                 f"SELECT SUM(length(value)) FROM (SELECT unnest({theirs}) AS value FROM tickets)"))
            continue
        query = Query(name, f"SELECT {totals[kind][0].format(ours)} FROM tickets", "")
        if theirs:
            query.theirs = f"SELECT {totals[kind][1].format(theirs)} FROM tickets"
            shown = (f"CONVERT(varchar(200), {ours}, 2)", f"hex({theirs})") if kind == "binary" else (ours, theirs)
            query.sample = Query(name, SAMPLE.format(shown[0]), SAMPLE.format(shown[1]))
        queries.append(query)
    return queries


def untimed_functions() -> list[str]:
    """Those that the manual lists, and functions.txt does not name."""
    listed = Path("docs/sql.md").read_text().partition("## Functions\n\n")[2].partition("\n\n")[0]
    named = set(re.findall(r"\w+", (FOLDER / "functions.txt").read_text()))
    return [name for name in re.findall(r"[@\w]+", listed) if name not in named and not name.startswith("@@")]


TPCH = QuerySet(lambda: "tpch", tpch_tables, tpch_queries)
TPCDS = QuerySet(partial(data_name, "tpcds"), partial(generated_tables, "tpcds"), lambda _: read_queries("tpcds.sql"))
EVERYDAY = QuerySet(partial(data_name, "everyday"), partial(generated_tables, "everyday"),
                    lambda _: read_queries("everyday.sql"))
FUNCTIONS = QuerySet(EVERYDAY.data_name, EVERYDAY.tables, function_queries, TICKETS_PER_SCALE)
