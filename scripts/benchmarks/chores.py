"""Everyday work other than long queries and loads: exports, copies, changes and small statements."""
import statistics
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .contest import PEER, Answer, Contest, Options, Peer, contest, difference
from .queries import literal
from .query_sets import TPCH, read_queries
from .warehouse import SIXTY, Session, Warehouse, judge

SMALL_REPEATS = 200
CROWD = 16
MOST_SLOWED_BY_CROWD = 10
LOOKUP = "SELECT o_custkey, o_totalprice, o_comment FROM orders WHERE o_orderkey = @n"
JOIN = ("SELECT o_orderpriority, SUM(l_extendedprice) FROM orders JOIN lineitem ON l_orderkey = o_orderkey "
        "JOIN customer ON c_custkey = o_custkey WHERE c_nationkey < 20 GROUP BY o_orderpriority")
EXPORT_TARGET = 0.5


@dataclass
class Chore:
    """Its text is in sets/chores.sql. Each round runs `before`, times `work`, and asks `check`."""
    name: str
    target: float
    before: str = ""
    work: str = ""
    check: str = ""

    def time_on(self, session: Session, rounds: int) -> Answer:
        """Work with `@n` in it is a small statement, which is repeated with other numbers."""
        times = []
        for _ in range(rounds):
            if self.before:
                session.timed(self.before)
            repeats = [session.timed(self.work.replace("@n", str(32 * n + 1)))
                       for n in range(SMALL_REPEATS if "@n" in self.work else 1)]
            times.append(statistics.median(seconds for seconds, _ in repeats))
        return Answer(min(times), session.timed(self.check)[1] if self.check else repeats[-1][1])


def chore_of(name: str, text: str) -> Chore:
    heading, *parts = text.split("\n-- ")
    made = Chore(name, float(heading.split("at most ")[1]))
    for part in parts:
        setattr(made, *part.split("\n", 1))
    return made


def asked_once(peer: Peer, key: str, ask: Callable[[Session], Answer]) -> Answer:
    if key in peer.earlier:
        return Answer(*peer.earlier[key])
    answer = ask(peer.open())
    peer.best[key] = (answer.seconds, answer.rows)
    return answer


def shape_of(file: Path) -> list[list[object]]:
    with file.open("rb") as text:
        lines = sum(piece.count(b"\n") for piece in iter(lambda: text.read(1 << 20), b""))
    file.unlink()
    return [[lines]]


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*words: str | Path) -> bytes:
    return subprocess.run([SIXTY, *words], capture_output=True, check=True).stdout


def export(warehouse: Warehouse, file: Path) -> Answer:
    start = time.perf_counter()
    with file.open("wb") as output:
        subprocess.run([SIXTY, "sql", "--data", warehouse.folder, "--format", "csv", "-q", "SELECT * FROM lineitem"],
                       stdout=output, check=True)
    return Answer(time.perf_counter() - start, shape_of(file))


def export_peer(session: Session, file: Path) -> Answer:
    return Answer(session.timed(f"COPY lineitem TO {literal(file)}")[0], shape_of(file))


def best_of(rounds: int, run: Callable[[], Answer]) -> Answer:
    return min((run() for _ in range(rounds)), key=lambda each: each.seconds)


def compare(title: str, ours: Answer, theirs: Answer, target: float) -> bool:
    ratio = ours.seconds / theirs.seconds
    wrong = difference(ours.rows, theirs.rows)
    return judge(f"{title:<36}{ours.seconds * 1e3:9.2f} ms,{ratio:6.2f} times {PEER}'s {theirs.seconds * 1e3:.2f} "
                 f"(at most {target:g}) {wrong}".rstrip(), ratio <= target and not wrong)


def look_up_in_crowd(name: str, warehouse: Warehouse, session: Session) -> bool:
    lookup = Chore("", 0, work=LOOKUP)
    alone = lookup.time_on(session, 2).seconds
    is_over = threading.Event()

    def join(crowded: Session) -> None:
        while not is_over.is_set():
            crowded.timed(JOIN)

    with ExitStack() as held:
        for _ in range(CROWD):
            client = threading.Thread(target=join, args=[held.enter_context(warehouse.session())])
            client.start()
            held.callback(client.join)
        held.callback(is_over.set)
        time.sleep(1)
        beside = lookup.time_on(session, 1).seconds
    return judge(f"{name}: a lookup beside {CROWD} joins takes {beside * 1e3:.2f} ms, {beside / alone:.1f} times as "
                 f"long as alone (at most {MOST_SLOWED_BY_CROWD})", beside <= MOST_SLOWED_BY_CROWD * alone)


def play(ours: Contest, only: list[str]) -> bool:
    rounds = ours.options.rounds
    peer = ours.peer("chores", on_copy=True)
    file = ours.folder / "exported.csv"
    met = []
    if not only or "export" in only:
        theirs = asked_once(peer, "export", lambda session: best_of(rounds, lambda: export_peer(session, file)))
        met += [compare(f"{name}: export", best_of(rounds, lambda: export(warehouse, file)), theirs, EXPORT_TARGET)
                for name, warehouse in ours.warehouses.items()]
    for query in read_queries("chores.sql"):
        if only and query.name not in only:
            continue
        own, other = (chore_of(query.name, text) for text in (query.ours, query.theirs))
        theirs = asked_once(peer, query.theirs, lambda session: other.time_on(session, rounds))
        met += [compare(f"{name}: {own.name}", own.time_on(session, rounds), theirs, own.target)
                for name, session in ours.sessions.items()]
    peer.remember()
    if not only or "crowd" in only:
        met += [look_up_in_crowd(name, ours.warehouses[name], session) for name, session in ours.sessions.items()]
    return all(met)


def run_chores(options: Options) -> bool:
    """Time exports, copies, changes and small statements on TPC-H's tables, beside DuckDB."""
    only, options.only = options.only, []
    with contest(TPCH, options) as ours:
        ours.start(on_copy=True)
        ours.settle()
        return play(ours, only)
