"""Measures sixty beside its peers. Run it on an otherwise idle machine; it exits 1 if a target is missed."""
import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from . import (catalog, chores, dashboards, etl, growth, insight, lake, load, loads, nodes, operations, queries,
               ratios, shared_store, skew, tds, workload)
from .contest import Options


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    benchmarks = parser.add_subparsers(required=True)

    def add(name: str, purpose: str | None, rounds: int) -> argparse.ArgumentParser:
        added = benchmarks.add_parser(name, help=purpose)
        added.add_argument("--rounds", type=int, default=rounds, help=f"of which the best counts (default: {rounds})")
        return added

    def add_contest(run: Callable[[Options], bool], scale: float, rounds: int, topologies: list[str]) -> None:
        added = add(run.__name__.removeprefix("run_"), run.__doc__, rounds)
        added.add_argument("--scale", type=float, default=scale, help=f"(default: {scale})")
        added.add_argument("--topology", choices=ratios.TOPOLOGIES, help=f"(default: {' and '.join(topologies)})")
        added.add_argument("--only", nargs="+", default=[], metavar="QUERY", help="as the output names them")
        added.add_argument("--keep", type=Path, metavar="FOLDER",
                           help="for tuning: the loaded data and DuckDB's times stay there for the next run")
        added.set_defaults(run=lambda given: run(Options(
            given.scale, given.rounds, [given.topology] if given.topology else topologies, given.only, given.keep)))

    add_contest(ratios.run_tpch, 3, 3, ratios.TOPOLOGIES)
    add_contest(ratios.run_restarted, 3, 1, ratios.TOPOLOGIES)
    add_contest(ratios.run_merged, 3, 3, ratios.TOPOLOGIES)
    add_contest(ratios.run_limited, 10, 2, [ratios.SINGLE])
    add_contest(ratios.run_tpcds, 1, 3, ratios.TOPOLOGIES)
    add_contest(ratios.run_everyday, 1, 3, ratios.TOPOLOGIES)
    add_contest(ratios.run_functions, 1, 3, ratios.TOPOLOGIES)
    add_contest(loads.run_loads, 1, 3, ratios.TOPOLOGIES)
    add_contest(chores.run_chores, 1, 3, ratios.TOPOLOGIES)
    add_contest(operations.run_operations, 1, 3, ratios.TOPOLOGIES)
    loading = add("load", load.__doc__, 5)
    loading.add_argument("--gigabytes", type=float, default=2, help="of text (default: 2)")
    loading.add_argument("--only", choices=["speed", "memory"])
    loading.set_defaults(run=lambda given: load.run(int(given.gigabytes * 1e9), given.rounds, given.only))
    reaching = add("lake", lake.__doc__, 3)
    reaching.add_argument("--gigabytes", type=float, default=2, help="of text (default: 2)")
    reaching.add_argument("--only", nargs="+", choices=lake.PARTS, default=lake.PARTS)
    reaching.set_defaults(run=lambda given: lake.run(given.only, given.gigabytes, given.rounds))
    keeping = benchmarks.add_parser("store", help=shared_store.__doc__)
    keeping.add_argument("--scale", type=float, default=2.63, help="(default: 2.63, for 2 GB of order lines)")
    keeping.add_argument("--commits", type=int, default=100_000, help="(default: 100000)")
    keeping.set_defaults(run=lambda given: shared_store.run(given.scale, given.commits))
    asking = add("queries", queries.__doc__, 3)
    asking.add_argument("--scale", type=float, default=3, help="1 is 6 million order lines (default: 3)")
    asking.add_argument("--picture", type=Path, default=Path("build/queries.svg"), help="(default: build/queries.svg)")
    asking.set_defaults(run=lambda given: queries.run(given.scale, given.rounds, given.picture))
    viewing = add("dashboards", dashboards.__doc__, 2)
    viewing.add_argument("--scale", type=float, default=3, help="1 is 6 million order lines (default: 3)")
    viewing.set_defaults(run=lambda given: dashboards.run(given.scale, given.rounds))
    skewed = add("skew", skew.__doc__, 5)
    skewed.add_argument("--picture", type=Path, default=Path("build/skew.svg"), help="(default: build/skew.svg)")
    skewed.set_defaults(run=lambda given: skew.run(given.rounds, given.picture))
    add("etl", etl.__doc__, 3).set_defaults(run=lambda given: etl.run(given.rounds))
    add("insight", insight.__doc__, 9).set_defaults(run=lambda given: insight.run(given.rounds))
    listing = add("catalog", catalog.__doc__, 3)
    listing.add_argument("--scale", type=float, default=1, help="of the rows, segments and tables (default: 1)")
    listing.add_argument("--only", nargs="+", choices=catalog.PARTS, default=catalog.PARTS)
    listing.set_defaults(run=lambda given: catalog.run(given.only, given.scale, given.rounds))
    benchmarks.add_parser("tds", help=tds.__doc__).set_defaults(run=lambda _: tds.run())
    benchmarks.add_parser("workload", help=workload.__doc__).set_defaults(run=lambda _: workload.run())
    benchmarks.add_parser("growth", help=growth.__doc__).set_defaults(run=lambda _: growth.run())
    benchmarks.add_parser("nodes", help=nodes.__doc__).set_defaults(run=lambda _: nodes.run(3))
    options = parser.parse_args()
    return 0 if options.run(options) else 1


sys.exit(main())
