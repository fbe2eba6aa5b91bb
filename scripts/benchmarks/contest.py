"""Asks sixty and DuckDB the same queries of the same rows, in turns, and compares their answers and times."""
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from . import tpch
from .queries import Rows, same_rows
from .query_sets import Query, QuerySet
from .warehouse import Session, Warehouse, await_quiet, duckdb_session, judge, started

PEER = "DuckDB"
# Its defaults differ from T-SQL's.
PEER_SETTINGS = "SET default_null_order = 'nulls_first_on_asc_last_on_desc'; SET integer_division = true"


@dataclass
class Options:
    scale: float
    rounds: int
    topologies: list[str]
    only: list[str]
    keep: Path | None


@dataclass
class Answer:
    seconds: float
    rows: Rows
    error: str = ""


@dataclass
class Outcome:
    """Each system's best answer to one query."""
    query: Query
    answers: dict[str, Answer] = field(default_factory=dict)


class Peer:
    """DuckDB. It is opened only for a query whose answer an earlier run has not left in `remembered`."""

    def __init__(self, opened: Callable[[], Session], remembered: Path) -> None:
        self.opened = opened
        self.session: Session | None = None
        self.file = remembered
        self.earlier = json.loads(remembered.read_text()) if remembered.exists() else {}
        self.best: dict[str, tuple[float, Rows]] = {}

    def open(self) -> Session:
        self.session = self.session or self.opened()
        return self.session

    def ask(self, text: str) -> Answer:
        if text in self.earlier:
            return Answer(*self.earlier[text])
        timing = self.open().timed(text)
        self.best[text] = min(timing, self.best.get(text, timing), key=lambda each: each[0])
        return Answer(*timing)

    def remember(self) -> None:
        self.file.write_text(json.dumps(self.earlier | self.best))


class Contest:
    """One set's rows, loaded into DuckDB and into a warehouse of each topology, and the systems that are open."""

    def __init__(self, asked: QuerySet, options: Options, held: ExitStack) -> None:
        self.asked = asked
        self.options = options
        self.held = held
        self.queries = [each for each in asked.queries(options.scale) if not options.only or each.name in options.only]
        if unknown := set(options.only) - {each.name for each in self.queries}:
            raise SystemExit(f"This set has no query named {', '.join(sorted(unknown))}.")
        root = options.keep or held.enter_context(tpch.scratch_folder())
        self.folder = root.absolute() / f"{asked.data_name()}-{options.scale:g}"
        self.warehouses: dict[str, Warehouse] = {}
        self.sessions: dict[str, Session] = {}
        for name in (PEER, *options.topologies):
            self.load(name)

    def settle(self) -> None:
        """A run for tuning does not wait."""
        if not self.options.keep:
            await_quiet()

    def load(self, name: str) -> None:
        folder = self.folder / name
        if (folder / "loaded").exists():
            return
        print(f"Loading {name}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        tables = self.asked.tables(self.options.scale)
        if name == PEER:
            with duckdb_session(folder) as session:
                for each in tables:
                    session.timed(f"{each.create.theirs}; {each.copy_into_peer()}; CHECKPOINT")
        else:
            with started(folder, name) as warehouse:
                for each in tables:
                    warehouse.rows(each.create.ours)
                    warehouse.load(each.file, each.name)
                self.settle()
        (folder / "loaded").touch()

    def data_of(self, name: str, is_copy: bool) -> Path:
        if not is_copy:
            return self.folder / name
        copy = self.held.enter_context(tpch.scratch_folder()) / name
        shutil.copytree(self.folder / name, copy, ignore=shutil.ignore_patterns("*.sock"))
        return copy

    def start(self, *settings: str, on_copy: bool = False) -> None:
        for name in self.options.topologies:
            self.warehouses[name] = self.held.enter_context(started(self.data_of(name, on_copy), name, *settings))
            self.connect(name)

    def connect(self, name: str) -> None:
        self.sessions[name] = self.held.enter_context(self.warehouses[name].session())
        self.sessions[name].timed("SELECT 1")

    def ask(self, name: str, text: str) -> Answer:
        try:
            return Answer(*self.sessions[name].timed(text))
        except RuntimeError as error:
            self.connect(name)  # An error ends the client.
            return Answer(0, [], str(error).splitlines()[-1])

    def peer(self, circumstance: str, *statements: str, on_copy: bool = False) -> Peer:
        def opened() -> Session:
            session = self.held.enter_context(duckdb_session(self.data_of(PEER, on_copy)))
            for statement in (PEER_SETTINGS, *statements):
                session.timed(statement)
            return session

        made = Peer(opened, self.folder / f"{circumstance}.json")
        if made.earlier:
            print(f"DuckDB's times are from an earlier run. To take them again, delete {made.file}.")
        return made

    def ask_all(self, query: Query, peer: Peer) -> dict[str, Answer]:
        answers = {name: self.ask(name, query.ours) for name in self.warehouses}
        return {PEER: peer.ask(query.theirs), **answers} if query.theirs else answers

    def play(self, peer: Peer, rounds: int) -> list[Outcome]:
        """They take turns at each query, so that a slow minute on the machine slows them alike."""
        self.settle()
        print_heading("ns a row" if self.asked.rows_timed else "ms", self.sessions)
        unit = 1e9 / (self.asked.rows_timed * self.options.scale) if self.asked.rows_timed else 1e3
        outcomes = []
        for query in self.queries:
            outcome = Outcome(query)
            for _ in range(rounds):
                for name, answer in self.ask_all(query, peer).items():
                    keep_better(outcome, name, answer)
            if query.sample:
                check_sample(outcome, self.ask_all(query.sample, peer))
            print_line(query.name, outcome.answers, self.sessions, unit)
            outcomes.append(outcome)
        totals = {name: Answer(total_of(outcomes, name), []) for name in (PEER, *self.sessions)}
        print_line("All", totals, self.sessions, unit)
        peer.remember()
        return outcomes


def print_heading(unit: str, topologies: Iterable[str]) -> None:
    print(f"\n{unit:<26}{PEER:>9}", *(f"{name:>17}" for name in topologies))


def print_line(title: str, answers: dict[str, Answer], topologies: Iterable[str], unit: float = 1e3) -> None:
    theirs = answers[PEER].seconds if PEER in answers else 0
    ours = [answers[name].seconds for name in topologies]
    print(f"{title:<26}" + (f"{theirs * unit:9.1f}" if theirs else " " * 9),
          *(f"{each * unit:10.1f}" + (f"{each / theirs:7.2f}" if theirs else " " * 7) for each in ours),
          *(f"\n  {name}: {answer.error}" for name, answer in answers.items() if answer.error), flush=True)


def difference(ours: Rows, theirs: Rows) -> str:
    if len(ours) != len(theirs):
        return f"It gives {len(ours)} rows, and DuckDB gives {len(theirs)}."
    return next((f"It gives {one} where DuckDB gives {other}." for one, other in zip(ours, theirs)
                 if not same_rows([one], [other])), "")


def keep_better(outcome: Outcome, name: str, answer: Answer) -> None:
    """A wrong answer is never forgotten."""
    if name != PEER and PEER in outcome.answers:
        answer.error = answer.error or difference(answer.rows, outcome.answers[PEER].rows)
    best = outcome.answers.setdefault(name, answer)
    best.seconds = min(best.seconds, answer.seconds)
    best.error = best.error or answer.error


def check_sample(outcome: Outcome, answers: dict[str, Answer]) -> None:
    for name, answer in answers.items():
        timed = outcome.answers[name]
        timed.error = timed.error or answer.error or difference(answer.rows, answers[PEER].rows)


def total_of(outcomes: list[Outcome], name: str) -> float:
    """Of the queries that DuckDB can answer too."""
    return sum(each.answers[name].seconds for each in outcomes if PEER in each.answers)


def judge_outcomes(outcomes: list[Outcome], name: str, total: float | None, worst: float | None) -> bool:
    wrong = [each.query.name for each in outcomes if each.answers[name].error]
    met = [judge(f"{name} gives DuckDB's answers" + (f", but not to {', '.join(wrong)}" if wrong else ""), not wrong)]
    ratios = [(each.answers[name].seconds / each.answers[PEER].seconds, each.query.name)
              for each in outcomes if PEER in each.answers]
    if total and ratios:
        ratio = total_of(outcomes, name) / total_of(outcomes, PEER)
        met.append(judge(f"{name}: {ratio:.2f} times DuckDB (at most {total})", ratio <= total))
    if worst and ratios:
        ratio, query = max(ratios)
        met.append(judge(f"{name}: the worst is {query}, {ratio:.2f} times DuckDB (at most {worst})", ratio <= worst))
    return all(met)


@contextmanager
def contest(asked: QuerySet, options: Options) -> Iterator[Contest]:
    with ExitStack() as held:
        yield Contest(asked, options, held)
