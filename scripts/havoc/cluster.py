"""A warehouse whose nodes are each in a network namespace of their own, and share a store."""
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

NODES = 4
PATIENCE = 120


class Hang(Exception):
    """Something gave no answer in time."""


class Cluster:
    """Host 0 has the control node and the clients. With `is_local`, control launches the other nodes there too.
    With a `store`, the warehouse is at a store.url, and a last host has a second control node."""

    def __init__(self, sixty: Path, folder: Path, is_local: bool, store: str | None) -> None:
        self.sixty, self.folder, self.is_local, self.store = sixty, folder, is_local, store
        self.controls = [0, NODES + 1] if store else [0]
        self.hosts = range(1 if is_local else NODES + len(self.controls))
        self.store_server: subprocess.Popen[str] | None = None
        self.servers: dict[int, subprocess.Popen[bytes]] = {}
        self.environment = os.environ | {"SIXTY_SA_PASSWORD": "secret", "SIXTY_PASSWORD": "secret"}

    @staticmethod
    def address(host: int) -> str:
        return f"192.0.2.{host + 1}"

    @staticmethod
    def namespace(host: int) -> str:
        return f"sixty-chaos-{os.getpid()}-{host}"

    def on(self, host: int, *command: str | Path) -> list[str | Path]:
        return ["ip", "netns", "exec", self.namespace(host), *command]

    def make_network(self) -> None:
        def ip(host: int, command: str) -> None:
            subprocess.run(["ip", "-n", self.namespace(host), *command.split()], check=True)

        for host in self.hosts:
            subprocess.run(["ip", "netns", "add", self.namespace(host)], check=True)
            if host == 0:
                ip(0, "link add lan type bridge")
            else:
                ip(0, f"link add to{host} type veth peer name lan netns {self.namespace(host)}")
                ip(0, f"link set to{host} master lan up")
            for command in ("link set lo up", f"address add {self.address(host)}/24 dev lan", "link set lan up"):
                ip(host, command)

    def open(self) -> None:
        hosts = [f"{self.address(host)}:6070" for host in range(1, NODES + 1)]
        compute = f'placement = "processes"\nnodes = {NODES}' if self.is_local else f'placement = "hosts"\n{hosts = }'
        (self.folder / "topology.toml").write_text(
            f'[control]\nhost = "{self.address(0)}"\ndelta_limit = "4KiB"\n[node]\nmemory = "512MiB"\n'
            f'[warehouse]\ndistributions = 12\n[compute]\n{compute}\n')
        (self.folder / "store").mkdir()
        if self.store:
            url = self.folder / "store" if self.store == "folder" else self.start_store(self.store)
            with (self.folder / "topology.toml").open("a") as topology:
                topology.write(f'[store]\nurl = "{url}"\nretention = "5s"\n')
            for host in self.hosts:
                self.start(host)
            return
        subprocess.run([self.sixty, "keygen", "--data", self.folder / "0"], check=True, capture_output=True)
        for host in self.hosts:
            (self.folder / str(host)).mkdir(exist_ok=True)
            (self.folder / str(host) / "store").symlink_to(self.folder / "store")
            if host > 0:
                os.link(self.folder / "0/cluster.key", self.folder / str(host) / "cluster.key")
            self.start(host)

    def start_store(self, kind: str) -> str:
        """On host 0, whose links can be cut. Gives its URL."""
        self.store_server = subprocess.Popen(
            self.on(0, sys.executable, "-m", "stores", kind, self.folder / "store", self.address(0)),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self.store_server.stdout
        facts = json.loads(self.store_server.stdout.readline())
        if kind == "s3":
            self.environment |= {"AWS_ENDPOINT_URL": facts["origin"], "AWS_ACCESS_KEY_ID": facts["s3_user"],
                                 "AWS_SECRET_ACCESS_KEY": facts["s3_secret"]}
            return "s3://lake/warehouse"
        endpoint = f"{facts['origin']}/{facts['account']}"
        self.environment["AZURE_STORAGE_CONNECTION_STRING"] = (
            f"AccountName={facts['account']};AccountKey={facts['account_key']};BlobEndpoint={endpoint}")
        return f"{endpoint}/lake/warehouse"

    def tell_store(self, mischief: dict[str, float]) -> None:
        assert self.store_server and self.store_server.stdin and self.store_server.stdout
        print(json.dumps(mischief), file=self.store_server.stdin, flush=True)
        self.store_server.stdout.readline()

    def close(self) -> None:
        if self.store_server:
            self.store_server.communicate()
        for server in self.servers.values():
            server.kill()
            server.wait()
        for host in self.hosts:
            subprocess.run(["ip", "netns", "delete", self.namespace(host)], capture_output=True)

    def start(self, host: int) -> None:
        control = ["--node", "control", "--set", f"control.host={self.address(host)}"]
        node = [] if self.is_local else control if host in self.controls else ["--node", f"compute{host}"]
        with (self.folder / f"log{host}").open("a") as log:
            self.servers[host] = subprocess.Popen(
                self.on(host, self.sixty, "start", "--data", self.folder / str(host), "--config",
                        self.folder / "topology.toml", *node), stdout=log, stderr=log, env=self.environment)

    def restart(self, host: int) -> None:
        if self.servers[host].poll() not in (None, -signal.SIGKILL):
            raise AssertionError(f"Host {host}'s process ended by itself, with {self.servers[host].returncode}.")
        self.servers[host].kill()
        self.servers[host].wait()
        self.start(host)

    def filter(self, host: int, rules: str) -> None:
        subprocess.run(self.on(host, "nft", "-f", "-"), input=rules, text=True, check=True)

    def client(self, *arguments: str | Path) -> list[str | Path]:
        """Over TCP, since a command that found no warehouse in the data folder would run one itself."""
        servers = ",".join(f"{self.address(host)}:6060" for host in self.controls)
        return self.on(0, self.sixty, "--server", servers, *arguments)

    def run(self, command: list[str | Path], text: str = "") -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(command, input=text, text=True, capture_output=True, env=self.environment,
                                  timeout=PATIENCE)
        except subprocess.TimeoutExpired as late:
            raise Hang(command) from late

    def status(self) -> dict[str, Any]:
        said = max(self.run([self.sixty, "status", "--data", self.folder / str(host), "--format", "json"]).stdout
                   for host in self.controls)
        report: dict[str, Any] = json.loads(said) if said else {"state": "down", "nodes": []}
        if said:
            self.environment["SIXTY_SERVER_KEY"] = report["server_key"]
        return report

    def process_ids(self) -> list[int]:
        """Control's is first."""
        pids = [server.pid for server in self.servers.values()]
        children = Path(f"/proc/{pids[0]}/task/{pids[0]}/children")
        return pids + [int(child) for child in children.read_text().split()] if self.is_local else pids
