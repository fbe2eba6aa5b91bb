"""Load text shaped like TPC-H lineitem: speed beside DuckDB and ClickHouse, and peak memory."""
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path

from .warehouse import started

CACHE = Path(os.environ["SIXTY_CACHE"])
GENERATOR = "build/lineitem"
GIB = 2**30

COLUMNS = [  # Name, type in sixty and DuckDB, type in ClickHouse.
    ("orderkey", "bigint", "Int64"),
    *((name, "int", "Int32") for name in ("partkey", "suppkey", "linenumber")),
    *((name, "decimal(15,2)", "Decimal(15,2)") for name in ("quantity", "extendedprice", "discount", "tax")),
    *((name, "char(1)", "FixedString(1)") for name in ("returnflag", "linestatus")),
    *((name, "date", "Date") for name in ("shipdate", "commitdate", "receiptdate")),
    ("shipinstruct", "varchar(25)", "String"),
    ("shipmode", "varchar(10)", "String"),
    ("comment", "varchar(44)", "String"),
]
SQL_COLUMNS = ", ".join(f"l_{name} {kind} NOT NULL" for name, kind, _ in COLUMNS)
CLICKHOUSE_COLUMNS = ", ".join(f"l_{name} {kind}" for name, _, kind in COLUMNS)
CREATE = f"CREATE TABLE lineitem ({SQL_COLUMNS}) WITH (DISTRIBUTION = HASH(l_orderkey))"
CHECK = ("SELECT COUNT(*), SUM(l_orderkey), SUM(l_extendedprice), SUM(l_tax), SUM(DAY(l_receiptdate)), "
         "SUM({0}(l_comment)), SUM({0}(l_shipmode)) FROM lineitem")


@dataclass
class Timing:
    seconds: float
    answer: list[Decimal]
    stored_bytes: int


def bytes_under(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def generated(size: int) -> Path:
    """Kept between runs, and made again whenever the generator changes."""
    path = CACHE / f"lineitem-{size}.txt"
    if not path.exists() or path.stat().st_mtime < Path("scripts/benchmarks/lineitem.cpp").stat().st_mtime:
        with path.with_suffix(".new").open("wb") as draft:
            subprocess.run([GENERATOR, str(size)], stdout=draft, check=True)
        path.with_suffix(".new").rename(path)
    return path


def time_sixty(topology: str, file: Path, folder: Path) -> Timing:
    with started(folder, topology) as warehouse:
        warehouse.rows(CREATE)
        start = time.perf_counter()
        warehouse.load(file, "lineitem")
        seconds = time.perf_counter() - start
        answer = warehouse.rows(CHECK.format("DATALENGTH"))[0]
    return Timing(seconds, [Decimal(str(value)) for value in answer], bytes_under(folder))


def time_peer(peer: str, columns: str, file: Path, folder: Path) -> Timing:
    script = Path(__file__).with_name("load_peer.js")
    result = json.loads(subprocess.check_output(["node", script, peer, file, folder, columns, CHECK.format("length")]))
    print(f"  {peer} is version {result['version']}")
    return Timing(result["seconds"], [Decimal(value) for value in result["answer"]], bytes_under(folder))


def judge(claim: str, holds: bool) -> bool:
    print(f"{claim}: {'met' if holds else 'MISSED'}")
    return holds


def compare_speed(file: Path, rounds: int) -> bool:
    systems: dict[str, Callable[[Path, Path], Timing]] = {
        "single.toml": partial(time_sixty, "single.toml"),
        "processes.toml": partial(time_sixty, "processes.toml"),
        "ClickHouse": partial(time_peer, "clickhouse", CLICKHOUSE_COLUMNS),
        "DuckDB": partial(time_peer, "duckdb", SQL_COLUMNS),
    }
    timings: dict[str, list[Timing]] = {name: [] for name in systems}
    for number in range(1, rounds + 1):
        for name, measure in systems.items():
            # Each starts with the file in memory and nothing waiting for the disk.
            subprocess.run(["cat", file], stdout=subprocess.DEVNULL, check=True)
            os.sync()
            with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                timings[name].append(measure(file, Path(folder)))
            print(f"Round {number}, {name}: {timings[name][-1].seconds:.2f} s", flush=True)
    answers = {tuple(timing.answer) for each in timings.values() for timing in each}
    if len(answers) > 1:
        raise RuntimeError(f"The systems do not hold the same rows: {timings}")

    best = {name: min(timing.seconds for timing in each) for name, each in timings.items()}
    print(f"\n{file.stat().st_size / 1e9:.1f} GB, {answers.pop()[0]:,} rows, {os.cpu_count()} cores, best of {rounds}")
    for name, seconds in best.items():
        print(f"  {name:<16}{seconds:6.2f} s{timings[name][0].stored_bytes / 1e6:7.0f} MB stored")
    lead = min(best["ClickHouse"], best["DuckDB"]) / best["single.toml"]
    overhead = best["processes.toml"] / best["single.toml"]
    return all([judge(f"single.toml is {lead:.2f} times as fast as the faster peer (at least 1.5)", lead >= 1.5),
                judge(f"processes.toml takes {overhead:.2f} times as long (at most 1.5)", overhead <= 1.5)])


def measure_memory(source: Path | int) -> bool:
    """Loads a file, or that many bytes from a pipe. The warehouse and the command count together."""
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        with started(Path(folder), "single.toml", "node.memory=1GiB") as warehouse:
            warehouse.rows(CREATE)
            if isinstance(source, Path):
                what, peak = "the file", warehouse.load(source, "lineitem")
            else:
                with subprocess.Popen([GENERATOR, str(source)], stdout=subprocess.PIPE) as generator:
                    assert generator.stdout
                    what, peak = f"{source / 1e9:.0f} GB from a pipe", warehouse.load(generator.stdout, "lineitem")
            peak += warehouse.peak_resident_bytes()
    return judge(f"With node.memory = 1GiB, {what} peaks at {peak / GIB:.2f} GiB (under 1.25)", peak < 1.25 * GIB)


def run(size: int, rounds: int, only: str | None) -> bool:
    file = generated(size)
    met = [] if only == "memory" else [compare_speed(file, rounds)]
    return all(met if only == "speed" else [*met, measure_memory(file), measure_memory(10 * size)])
