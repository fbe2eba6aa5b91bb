"""Time a materialized view, its upkeep, the result cache and a security policy, each beside the work without it."""
import statistics
import time

from . import tpch
from .query_sets import tpch_queries
from .ratios import TOPOLOGIES
from .warehouse import Session, Warehouse, await_quiet, judge, started

DASHBOARD = ("SELECT l_shipmode, l_returnflag, SUM(l_extendedprice * (1 - l_discount)), AVG(l_quantity), COUNT(*) "
             "FROM lineitem WHERE l_shipdate >= '1994-01-01' GROUP BY l_shipmode, l_returnflag ORDER BY 1, 2")
VIEWS = {
    "daily": "SELECT l_shipdate, l_shipmode, l_returnflag, SUM(l_extendedprice * (1 - l_discount)) AS revenue, "
             "AVG(l_quantity) AS quantity FROM dbo.lineitem GROUP BY l_shipdate, l_shipmode, l_returnflag",
    "receipts": "SELECT l_receiptdate, l_linestatus, MAX(l_tax) AS tax, SUM(l_quantity) AS quantity "
                "FROM dbo.lineitem GROUP BY l_receiptdate, l_linestatus"}
PREDICATE = ("CREATE FUNCTION dbo.is_open (@key bigint) RETURNS TABLE WITH SCHEMABINDING AS "
             "RETURN SELECT 1 AS ok WHERE @key >= 0 OR USER_NAME() = 'auditor'")
POLICY = ("CREATE SECURITY POLICY open_rows ADD FILTER PREDICATE dbo.is_open(l_orderkey) ON dbo.lineitem, "
          "ADD FILTER PREDICATE dbo.is_open(o_orderkey) ON dbo.orders, "
          "ADD FILTER PREDICATE dbo.is_open(c_custkey) ON dbo.customer")


def median_of(session: Session, batch: str, runs: int) -> float:
    return statistics.median(session.timed(batch)[0] for _ in range(runs))


def time_load(warehouse: Warehouse, scale: float) -> float:
    warehouse.rows("TRUNCATE TABLE lineitem")
    await_quiet()
    start = time.perf_counter()
    warehouse.load(tpch.generated("lineitem", scale), "lineitem")
    return time.perf_counter() - start


def judge_views(warehouse: Warehouse, session: Session, scale: float, rounds: int) -> list[bool]:
    plain_load = min(time_load(warehouse, scale) for _ in range(rounds))
    answer = session.timed(DASHBOARD)[1]
    plain = median_of(session, DASHBOARD, 9)
    for name, query in VIEWS.items():
        session.timed(f"CREATE MATERIALIZED VIEW {name} WITH (DISTRIBUTION = ROUND_ROBIN) AS {query}")
    load = min(time_load(warehouse, scale) for _ in range(rounds))
    is_right = session.timed(DASHBOARD)[1] == answer
    viewed = median_of(session, DASHBOARD, 9)
    session.timed(f"DROP VIEW {', '.join(VIEWS)}")
    return [judge(f"  With a view, the dashboard takes {viewed * 1e3:.1f} ms, and is {plain / viewed:.0f} times "
                  "as fast (at least 20)", is_right and plain >= 20 * viewed),
            judge(f"  With two views, a load takes {load:.2f} s, {load / plain_load:.2f} times as long (at most 1.3)",
                  load <= 1.3 * plain_load)]


def judge_cache(session: Session) -> bool:
    session.timed("ALTER DATABASE CURRENT SET RESULT_SET_CACHING ON")
    # They take turns, since the machine's speed swings.
    turns = [(median_of(session, "SELECT 1", 50), median_of(session, DASHBOARD, 50)) for _ in range(40)]
    least, cached = (statistics.median(turn[which] for turn in turns) for which in (0, 1))
    session.timed("ALTER DATABASE CURRENT SET RESULT_SET_CACHING OFF")
    return judge(f"  From the cache, it takes {cached * 1e3:.2f} ms, {cached / least:.2f} times SELECT 1 (at most 2)",
                 cached <= 2 * least)


def judge_policy(session: Session, scale: float, rounds: int) -> bool:
    session.timed(PREDICATE)
    session.timed(POLICY)
    totals = {"OFF": 0.0, "ON": 0.0}
    is_right = True
    for query in tpch_queries(scale):
        counts = set()
        for state in totals:
            session.timed(f"ALTER SECURITY POLICY open_rows WITH (STATE = {state})")
            runs = [session.timed(query.ours) for _ in range(rounds + 1)]
            totals[state] += min(seconds for seconds, _ in runs)
            counts.add(len(runs[0][1]))
        is_right &= len(counts) == 1
    ratio = totals["ON"] / totals["OFF"]
    return judge(f"  Under a policy, the 22 queries take {totals['ON']:.2f} s, {ratio:.2f} times as long "
                 "(at most 1.15)", is_right and ratio <= 1.15)


def run(scale: float, rounds: int) -> bool:
    met = []
    for topology in TOPOLOGIES:
        print(topology)
        with tpch.scratch_folder() as data, started(data, topology) as warehouse, warehouse.session() as session:
            for table in tpch.TABLES:
                warehouse.rows(tpch.create(table))
                warehouse.load(tpch.generated(table, scale), table)
            met += [*judge_views(warehouse, session, scale, rounds), judge_cache(session),
                    judge_policy(session, scale, rounds)]
    return all(met)
