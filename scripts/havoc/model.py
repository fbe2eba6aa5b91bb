"""Clients that work on the warehouse, and know what it has to hold."""
import json
import random
import select
import subprocess
import threading
import time
from collections import Counter
from typing import Any

from .cluster import PATIENCE, Cluster, Hang

ACCOUNTS = 40
BATCH_ROWS = 3000
BATCHES_KEPT = 20
SCHEMA = f"""
CREATE TABLE events (batch int, n int, account int) WITH (DISTRIBUTION = HASH(n));
CREATE TABLE transfers (n int) WITH (DISTRIBUTION = REPLICATE);
INSERT transfers VALUES (0);
CREATE TABLE accounts WITH (DISTRIBUTION = HASH(id)) AS
SELECT id, 0 AS balance, 0 AS moves FROM (VALUES {", ".join(f"({i})" for i in range(ACCOUNTS))}) v(id)"""
# A lost node, link or connection, a pause, and a warehouse or a store that is not ready. No other error may be seen.
EXCUSES = {160003, 160004, 160009, 160018, 160024, 160025}
CONNECTION_LOST = 160009


class Refused(Exception):
    def __init__(self, number: int, message: str) -> None:
        super().__init__(message)
        assert number in EXCUSES, f"Error {number}: {message}"
        self.is_certain = number != CONNECTION_LOST


class Session:
    """Connects again after each failure, which also ends any transaction."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.process: subprocess.Popen[bytes] | None = None

    def rows(self, batch: str) -> list[list[Any]]:
        self.process = self.process or subprocess.Popen(
            self.cluster.client("sql", "--format", "json"), bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL, env=self.cluster.environment)
        assert self.process.stdin and self.process.stdout
        try:
            self.process.stdin.write(f"{batch}\nGO\n".encode())
        except BrokenPipeError:
            pass  # The end of its output says the same.
        if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
            raise Hang(batch)
        answer = json.loads(self.process.stdout.readline() or '{"error": {"number": 160009, "message": ""}}')
        if answer["error"]:
            self.close()
            time.sleep(0.1)
            raise Refused(**answer["error"])
        return list(answer["results"][-1]["rows"]) if answer["results"] else []

    def insist(self, batch: str) -> list[list[Any]]:
        """For a batch that can be repeated."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            try:
                return self.rows(batch)
            except Refused:
                continue
        raise Hang(batch)

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None


class Model:
    """Each public method is one step of one client, and asserts what that may see."""

    def __init__(self, cluster: Cluster, seed: int) -> None:
        self.cluster = cluster
        self.random = random.Random(seed)
        self.done: Counter[str] = Counter()
        self.lock = threading.Lock()
        self.balances = [0] * ACCOUNTS
        self.transfers = 0
        # Batches are loaded and deleted in order, so four counts say which are there.
        self.loads_begun = self.loads_acknowledged = self.deletions_begun = self.deletions_acknowledged = 0

    def count(self, what: str) -> None:
        with self.lock:
            self.done[what] += 1

    def load(self, session: Session) -> None:
        batch = self.loads_acknowledged
        self.loads_begun = batch + 1
        text = "".join(f"{batch},{n},{n % ACCOUNTS}\n" for n in range(BATCH_ROWS))
        loaded = self.cluster.run(self.cluster.client("load", "-", "--table", "events", "--id", str(batch)), text)
        if loaded.returncode:
            Refused(int(loaded.stderr.split("Error ")[1].split(":")[0]), loaded.stderr)
            time.sleep(0.1)
            return self.count("loads repeated")
        self.loads_acknowledged += 1
        self.count("loads")
        if batch >= BATCHES_KEPT:
            self.deletions_begun += 1
            session.insist(f"DELETE events WHERE batch < {self.deletions_begun}")
            self.deletions_acknowledged += 1

    def transfer(self, session: Session) -> None:
        giver, taker = self.random.sample(range(ACCOUNTS), 2)
        amount = self.random.randint(1, 99)
        change = "UPDATE accounts SET balance += {}, moves += 1 WHERE id = {};"
        outcomes = {1}
        try:
            session.rows(f"BEGIN TRAN; {change.format(-amount, giver)} {change.format(amount, taker)}"
                         "UPDATE transfers SET n += 1; COMMIT")
        except Refused as refused:
            outcomes = {0} if refused.is_certain else {0, 1}
        # The lock is had only once a commit that is still under way has ended.
        rows = session.insist("DELETE accounts WHERE id < 0; SELECT n, balance FROM transfers, accounts ORDER BY id")
        applied = rows[0][0] - self.transfers
        assert applied in outcomes, f"A transfer was applied {applied} times, and not {outcomes}."
        self.transfers += applied
        self.balances[giver] -= applied * amount
        self.balances[taker] += applied * amount
        assert [balance for _, balance in rows] == self.balances, f"The balances are {rows}, not {self.balances}."
        self.count("transfers" if applied else "transfers refused")

    def query(self, session: Session) -> None:
        gone, loaded = self.deletions_acknowledged, self.loads_acknowledged
        rows = session.insist("SELECT batch, COUNT(*), SUM(n) FROM events JOIN accounts ON id = account GROUP BY batch")
        seen = {batch for batch, _, _ in rows}
        assert set(range(self.deletions_begun, loaded)) <= seen, f"A batch below {loaded} is lost from {seen}."
        assert seen <= set(range(gone, self.loads_begun)), f"A batch outside {gone} to {self.loads_begun} is in {seen}."
        assert all(row[1:] == [BATCH_ROWS, sum(range(BATCH_ROWS))] for row in rows), f"A batch is not whole: {rows}"
        totals = session.insist("SELECT SUM(balance), SUM(moves) - 2 * MAX(n) FROM accounts, transfers")
        assert totals == [[0, 0]], f"A part of a transfer was seen: {totals}"
        self.count("queries")
