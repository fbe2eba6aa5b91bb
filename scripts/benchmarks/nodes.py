"""What each of 1, 2 and 4 nodes receives and does, against a model; and a join on one heavy key."""
import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from . import tpch
from .warehouse import SIXTY, Warehouse, await_quiet, judge, started

REPEATS = 5
# Each with the bytes that the model has one of `n` nodes receive, from the rows of lineitem and of part.
WORK: dict[str, tuple[str, Callable[[int, int, int], float]]] = {
    "Co-located join": ("SELECT SUM(l_tax) FROM lineitem JOIN orders ON o_orderkey = l_orderkey",
                        lambda n, lines, parts: 0),
    "Shuffle": ("SELECT SUM(l_tax) FROM lineitem INNER REDISTRIBUTE JOIN part ON p_partkey = l_partkey",
                lambda n, lines, parts: 12 * lines / n),
    "Broadcast": ("SELECT SUM(l_tax) FROM lineitem INNER REPLICATE JOIN part ON p_partkey = l_partkey",
                  lambda n, lines, parts: 4 * parts),
}


def received(warehouse: Warehouse, query: str, measure: str) -> list[int]:
    """By each compute node that received anything."""
    rows = warehouse.rows(
        f"{query} OPTION (LABEL = 'measured'); SELECT SUM({measure}) FROM sys.dm_pdw_dms_workers "
        "WHERE type = 'WRITER' AND pdw_node_id > 0 AND request_id = (SELECT TOP 1 request_id FROM "
        "sys.dm_pdw_exec_requests WHERE [label] = 'measured' ORDER BY submit_time DESC) GROUP BY pdw_node_id")
    return [int(str(row[0])) for row in rows]


def processor_seconds(warehouse: Warehouse) -> list[float]:
    """Of the control node, and then of each compute node."""
    status = json.loads(subprocess.check_output([SIXTY, "status", "--data", warehouse.folder, "--format", "json"]))
    counters = [Path(f"/proc/{node['pid']}/stat").read_text().split() for node in status["nodes"]]
    return [(int(each[13]) + int(each[14])) / os.sysconf("SC_CLK_TCK") for each in counters]


def compare_with_model(warehouse: Warehouse, nodes: int) -> bool:
    lines, parts = (int(str(warehouse.rows(f"SELECT COUNT(*) FROM {table}")[0][0])) for table in ("lineitem", "part"))
    met = []
    for name, (query, model) in WORK.items():
        # One node's moves are fused away.
        expected = model(nodes, lines, parts) if nodes > 1 else 0
        most = max(received(warehouse, query, "bytes_processed"), default=0)
        await_quiet()
        before = processor_seconds(warehouse)
        warehouse.rows(f"{query};" * REPEATS)
        control, *compute = ((end - start) / REPEATS for start, end in zip(before, processor_seconds(warehouse)))
        met.append(judge(f"{name} on {nodes}: the busiest node works {max(compute):.3f} s and control {control:.3f} s. "
                         f"It receives {most / 1e6:.1f} MB, and the model says {expected / 1e6:.1f} (within 5%)",
                         abs(most - expected) <= 0.05 * expected))
    return all(met)


def judge_heavy_key(warehouse: Warehouse) -> bool:
    warehouse.rows("CREATE TABLE lopsided WITH (DISTRIBUTION = ROUND_ROBIN) AS "
                   "SELECT IIF(o_custkey % 2 = 0, 1, o_orderkey) AS wanted FROM orders")
    query = "SELECT COUNT(*) FROM lopsided JOIN orders ON o_orderkey = wanted"
    assert warehouse.rows(query) == warehouse.rows("SELECT COUNT(*) FROM orders")
    rows = received(warehouse, query, "rows_processed")
    ratio = max(rows) / (sum(rows) / 4)
    return judge(f"One key holds half the rows: the busiest of 4 nodes receives {ratio:.2f} times the mean "
                 "(at most 1.3)", ratio <= 1.3)


def run(scale: float) -> bool:
    met = []
    with tpch.scratch_folder() as folder:
        for nodes in (1, 2, 4):
            with started(folder, "processes.toml", f"compute.nodes={nodes}") as warehouse:
                for table in ("lineitem", "orders", "part") if nodes == 1 else ():
                    warehouse.rows(tpch.create(table))
                    warehouse.load(tpch.generated(table, scale), table)
                met.append(compare_with_model(warehouse, nodes))
                met += [judge_heavy_key(warehouse)] if nodes == 4 else []
    return all(met)
