"""The benchmarks that give sixty's time as a ratio to DuckDB's, and their targets."""
from .contest import Options, Outcome, contest, judge_outcomes, total_of
from .query_sets import EVERYDAY, FUNCTIONS, TPCDS, TPCH, QuerySet, read_queries, untimed_functions
from .warehouse import judge

SINGLE, PROCESSES = TOPOLOGIES = ["single.toml", "processes.toml"]
LIMITED_MEMORY = 2 << 30
MOST_SLOWED_BY_MERGE = 1.15

# For the total and for the worst query. A topology that has none is measured, and only its answers are judged.
Targets = dict[str, tuple[float | None, float | None]]


def judge_all(outcomes: list[Outcome], options: Options, targets: Targets) -> bool:
    return all([judge_outcomes(outcomes, name, *targets.get(name, (None, None))) for name in options.topologies])


def run_warm(asked: QuerySet, options: Options, targets: Targets) -> bool:
    with contest(asked, options) as ours:
        ours.start()
        return judge_all(ours.play(ours.peer("warm"), options.rounds + 1), options, targets)


def run_tpch(options: Options) -> bool:
    """Ask 22 questions derived from TPC-H, warm, beside DuckDB."""
    return run_warm(TPCH, options, {SINGLE: (0.5, 1), PROCESSES: (0.75, 1.5)})


def run_tpcds(options: Options) -> bool:
    """Ask questions in the shapes of TPC-DS, warm, beside DuckDB."""
    return run_warm(TPCDS, options, {SINGLE: (0.6, 1.5), PROCESSES: (1, 3)})


def run_everyday(options: Options) -> bool:
    """Ask what analysts and nightly jobs do, of text with accents and other scripts, beside DuckDB."""
    return run_warm(EVERYDAY, options, {SINGLE: (0.5, 1.5)})


def run_functions(options: Options) -> bool:
    """Time every built-in function over a column, beside DuckDB where it has the like."""
    untimed = untimed_functions()
    is_whole = judge("Every function that takes a column is timed" + "".join(f", but not {each}" for each in untimed),
                     not untimed)
    return run_warm(FUNCTIONS, options, {SINGLE: (None, 1.5)}) and is_whole


def run_restarted(options: Options) -> bool:
    """Ask TPC-H's questions once each, straight after sixty and DuckDB have started."""
    passes = []
    for _ in range(options.rounds):
        with contest(TPCH, options) as ours:
            ours.start()
            passes.append(ours.play(ours.peer("restarted"), 1))
    best = min(passes, key=lambda outcomes: total_of(outcomes, options.topologies[0]))
    is_right = not any(answer.error for outcomes in passes for each in outcomes for answer in each.answers.values())
    return judge_all(best, options, {SINGLE: (0.6, None)}) and is_right


def run_merged(options: Options) -> bool:
    """Ask TPC-H's questions before and after a MERGE that changes one row in a hundred of the two large tables."""
    changes = read_queries("tpch_changes.sql")
    with contest(TPCH, options) as ours:
        ours.start(on_copy=True)
        before = ours.play(ours.peer("warm"), options.rounds + 1)
        for name, session in ours.sessions.items():
            print(f"{name} is changed in {sum(session.timed(each.ours)[0] for each in changes):.1f} s")
        peer = ours.peer("merged", *(each.theirs for each in changes), "CHECKPOINT", on_copy=True)
        after = ours.play(peer, options.rounds + 1)
    met = [judge_all(before + after, options, {})]
    for name in options.topologies:
        ratio = total_of(after, name) / total_of(before, name)
        met.append(judge(f"{name}: {ratio:.2f} times its time before (at most {MOST_SLOWED_BY_MERGE})",
                         ratio <= MOST_SLOWED_BY_MERGE))
    return all(met)


def run_limited(options: Options) -> bool:
    """Ask TPC-H's questions of more data than memory holds, with 2 GiB for sixty and for DuckDB."""
    with contest(TPCH, options) as ours:
        ours.start(f"node.memory={LIMITED_MEMORY}")
        outcomes = ours.play(ours.peer("limited", f"SET memory_limit = '{LIMITED_MEMORY}B'"), options.rounds + 1)
        met = [judge_all(outcomes, options, {SINGLE: (0.7, None)})]
        if SINGLE in ours.warehouses:
            peak = ours.warehouses[SINGLE].peak_resident_bytes()
            met.append(judge(f"{SINGLE}: the peak memory is {peak >> 20} MiB", peak <= LIMITED_MEMORY))
    return all(met)
