"""Measures sixty beside its peers. Run it on an otherwise idle machine; it exits 1 if a target is missed."""
import argparse
import sys

from . import load


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    benchmarks = parser.add_subparsers(required=True)
    loading = benchmarks.add_parser("load", help=load.__doc__)
    loading.add_argument("--gigabytes", type=float, default=2, help="of text (default: 2)")
    loading.add_argument("--rounds", type=int, default=5, help="of which each system's best counts (default: 5)")
    loading.add_argument("--only", choices=["speed", "memory"])
    options = parser.parse_args()
    return 0 if load.run(int(options.gigabytes * 1e9), options.rounds, options.only) else 1


sys.exit(main())
