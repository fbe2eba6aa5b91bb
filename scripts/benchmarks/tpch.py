"""The schema derived from TPC-H, and its generated files."""
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CACHE = Path(os.environ["SIXTY_CACHE"])
GENERATOR = os.environ.get("SIXTY_GENERATOR", "build/generate")
LINEITEM_BYTES_PER_SCALE = 760e6
MONEY = "decimal(15,2)"

TABLES = {  # Distribution, and each column's name and type.
    "region": ("REPLICATE", ["r_regionkey int", "r_name char(25)", "r_comment varchar(152)"]),
    "nation": ("REPLICATE", ["n_nationkey int", "n_name char(25)", "n_regionkey int", "n_comment varchar(152)"]),
    "supplier": ("REPLICATE", [
        "s_suppkey int", "s_name char(25)", "s_address varchar(40)", "s_nationkey int", "s_phone char(15)",
        f"s_acctbal {MONEY}", "s_comment varchar(101)"]),
    "customer": ("HASH(c_custkey)", [
        "c_custkey int", "c_name varchar(25)", "c_address varchar(40)", "c_nationkey int", "c_phone char(15)",
        f"c_acctbal {MONEY}", "c_mktsegment char(10)", "c_comment varchar(117)"]),
    "part": ("HASH(p_partkey)", [
        "p_partkey int", "p_name varchar(55)", "p_mfgr char(25)", "p_brand char(10)", "p_type varchar(25)",
        "p_size int", "p_container char(10)", f"p_retailprice {MONEY}", "p_comment varchar(23)"]),
    "partsupp": ("HASH(ps_partkey)", [
        "ps_partkey int", "ps_suppkey int", "ps_availqty int", f"ps_supplycost {MONEY}", "ps_comment varchar(199)"]),
    "orders": ("HASH(o_orderkey)", [
        "o_orderkey bigint", "o_custkey int", "o_orderstatus char(1)", f"o_totalprice {MONEY}", "o_orderdate date",
        "o_orderpriority char(15)", "o_clerk char(15)", "o_shippriority int", "o_comment varchar(79)"]),
    "lineitem": ("HASH(l_orderkey)", [
        "l_orderkey bigint", "l_partkey int", "l_suppkey int", "l_linenumber int", f"l_quantity {MONEY}",
        f"l_extendedprice {MONEY}", f"l_discount {MONEY}", f"l_tax {MONEY}", "l_returnflag char(1)",
        "l_linestatus char(1)", "l_shipdate date", "l_commitdate date", "l_receiptdate date",
        "l_shipinstruct varchar(25)", "l_shipmode varchar(10)", "l_comment varchar(44)"]),
}


def columns_of(table: str) -> str:
    return ", ".join(f"{column} NOT NULL" for column in TABLES[table][1])


def clickhouse_columns(table: str) -> str:
    types = {"bigint": "Int64", "int": "Int32", MONEY: "Decimal(15,2)", "char(1)": "FixedString(1)", "date": "Date"}
    return ", ".join(f"{name} {types.get(kind, 'String')}" for name, kind in map(str.split, TABLES[table][1]))


def create(table: str) -> str:
    return f"CREATE TABLE {table} ({columns_of(table)}) WITH (DISTRIBUTION = {TABLES[table][0]})"


def generated(table: str, scale: float) -> Path:
    """Kept between runs, and made again whenever the generator changes."""
    path = CACHE / f"{table}-{scale:g}.txt"
    if not path.exists() or path.stat().st_mtime < Path("scripts/benchmarks/generate.cpp").stat().st_mtime:
        with path.with_suffix(".new").open("wb") as draft:
            subprocess.run([GENERATOR, table, str(scale)], stdout=draft, check=True)
        path.with_suffix(".new").rename(path)
    return path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """On the disk that the files are on, since /tmp may be in memory."""
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        yield Path(folder)
