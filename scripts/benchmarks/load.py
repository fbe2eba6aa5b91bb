"""Load text shaped like TPC-H lineitem: speed beside DuckDB and ClickHouse, and peak memory."""
import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path

from . import tpch
from .warehouse import judge, started

GIB = 2**30
CREATE = tpch.create("lineitem")
CHECK = ("SELECT COUNT(*), SUM(l_orderkey), SUM(l_extendedprice), SUM(l_tax), SUM(DAY(l_receiptdate)), "
         "SUM({0}(l_comment)), SUM({0}(l_shipmode)) FROM lineitem")


@dataclass
class Timing:
    seconds: float
    answer: list[Decimal]
    stored_bytes: int


def bytes_under(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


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


def compare_speed(file: Path, rounds: int) -> bool:
    systems: dict[str, Callable[[Path, Path], Timing]] = {
        "single.toml": partial(time_sixty, "single.toml"),
        "processes.toml": partial(time_sixty, "processes.toml"),
        "ClickHouse": partial(time_peer, "clickhouse", tpch.clickhouse_columns("lineitem")),
        "DuckDB": partial(time_peer, "duckdb", tpch.columns_of("lineitem")),
    }
    timings: dict[str, list[Timing]] = {name: [] for name in systems}
    for number in range(1, rounds + 1):
        for name, measure in systems.items():
            # Each starts with the file in memory and nothing waiting for the disk.
            subprocess.run(["cat", file], stdout=subprocess.DEVNULL, check=True)
            os.sync()
            with tpch.scratch_folder() as folder:
                timings[name].append(measure(file, folder))
            print(f"Round {number}, {name}: {timings[name][-1].seconds:.2f} s", flush=True)
    answers = {tuple(timing.answer) for each in timings.values() for timing in each}
    if len(answers) > 1:
        raise RuntimeError(f"The systems do not hold the same rows: {timings}")

    best = {name: min(timing.seconds for timing in each) for name, each in timings.items()}
    print(f"\n{file.stat().st_size / 1e9:.1f} GB, {answers.pop()[0]:,} rows, {os.cpu_count()} cores, best of {rounds}")
    for name, seconds in best.items():
        print(f"  {name:<16}{seconds:6.2f} s{timings[name][0].stored_bytes / 1e6:7.0f} MB stored")
    peer = min(best["ClickHouse"], best["DuckDB"])
    return all([judge(f"{name} is {peer / best[name]:.2f} times as fast as the faster peer (at least {least})",
                      peer >= least * best[name]) for name, least in (("single.toml", 2), ("processes.toml", 1))])


def measure_memory(source: Path | float) -> bool:
    """Loads a file, or that scale from a pipe. The warehouse and the command count together."""
    with tpch.scratch_folder() as folder:
        with started(folder, "single.toml", "node.memory=1GiB") as warehouse:
            warehouse.rows(CREATE)
            if isinstance(source, Path):
                what, peak = "the file", warehouse.load(source, "lineitem")
            else:
                with subprocess.Popen([tpch.GENERATOR, "lineitem", str(source)], stdout=subprocess.PIPE) as generator:
                    assert generator.stdout
                    what = f"{source * tpch.LINEITEM_BYTES_PER_SCALE / 1e9:.0f} GB from a pipe"
                    peak = warehouse.load(generator.stdout, "lineitem")
            peak += warehouse.peak_resident_bytes()
    return judge(f"With node.memory = 1GiB, {what} peaks at {peak / GIB:.2f} GiB (under 1.25)", peak < 1.25 * GIB)


def run(size: int, rounds: int, only: str | None) -> bool:
    scale = round(size / tpch.LINEITEM_BYTES_PER_SCALE, 2)
    file = tpch.generated("lineitem", scale)
    met = [] if only == "memory" else [compare_speed(file, rounds)]
    return all(met if only == "speed" else [*met, measure_memory(file), measure_memory(10 * scale)])
