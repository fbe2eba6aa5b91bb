"""Copy a million rows in and out with freebcp, and hold 200 TDS connections at once."""
import json
import os
import resource
import subprocess
import time
from pathlib import Path

from . import tpch
from .warehouse import SIXTY, Warehouse, judge, started

ROWS = 1_000_000
CONNECTIONS = 200
PASSWORD = "only for this benchmark"
ENVIRONMENT = {**os.environ, "TDSVER": "7.4"}


def server_seconds(warehouse: Warehouse) -> float:
    user, system = Path(f"/proc/{warehouse.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def client_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def copy(warehouse: Warehouse, login: list[str], way: str, file: Path) -> bool:
    start, server, client = time.perf_counter(), server_seconds(warehouse), client_seconds()
    said = subprocess.check_output(["freebcp", "copied", way, file, "-c", "-b", "100000", *login], env=ENVIRONMENT)
    server, client = server_seconds(warehouse) - server, client_seconds() - client
    return judge(f"{ROWS:,} rows {way} take {time.perf_counter() - start:.2f} s, with {server:.2f} s of processor in "
                 f"sixty, {server / client:.2f} times freebcp's (under 1)",
                 server < client and f"{ROWS} rows copied" in said.decode())


def hold_connections(warehouse: Warehouse, login: list[str]) -> bool:
    start = time.perf_counter()
    clients = [subprocess.Popen(["tsql", *login], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                env=ENVIRONMENT) for _ in range(CONNECTIONS)]
    while (len(warehouse.rows("SELECT 1 FROM sys.dm_pdw_exec_connections")) <= CONNECTIONS
           and all(client.poll() is None for client in clients)):
        time.sleep(0.2)
    seconds = time.perf_counter() - start
    for client in clients:
        print("SELECT COUNT(*) FROM copied\ngo", file=client.stdin, flush=True)
    answered = sum(str(ROWS) in client.communicate()[0] for client in clients)
    return judge(f"{CONNECTIONS} clients log in within {seconds:.1f} s, and {answered} get their answer",
                 answered == CONNECTIONS)


def run() -> bool:
    with tpch.scratch_folder() as data, started(data, "single.toml") as warehouse:
        warehouse.rows(f"ALTER LOGIN sa WITH PASSWORD = '{PASSWORD}';"
                       "CREATE TABLE copied (id int, day date, amount decimal(9,2), note varchar(30))")
        status = json.loads(subprocess.check_output([SIXTY, "status", "--data", data, "--format", "json"]))
        login = ["-S", status["endpoints"]["tds"], "-U", "sa", "-P", PASSWORD]
        file = data / "rows.tsv"
        file.write_text("".join(f"{i}\t2024-03-{i % 28 + 1:02}\t{i % 9999}.25\trow {i}\n" for i in range(ROWS)))
        return all([copy(warehouse, login, "in", file), copy(warehouse, login, "out", file),
                    hold_connections(warehouse, login)])
