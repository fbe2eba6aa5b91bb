"""A warehouse whose nodes are each in a network namespace of their own, and share a store."""
import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any

NODES = 4
PATIENCE = 120


class Hang(Exception):
    """Something gave no answer in time."""


class Cluster:
    """Host 0 has the control node and the clients. With `is_local`, control launches the other nodes there too."""

    def __init__(self, sixty: Path, folder: Path, is_local: bool) -> None:
        self.sixty, self.folder, self.is_local = sixty, folder, is_local
        self.hosts = range(1 if is_local else NODES + 1)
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
        hosts = [f"{self.address(host)}:6070" for host in self.hosts[1:]]
        compute = f'placement = "processes"\nnodes = {NODES}' if self.is_local else f'placement = "hosts"\n{hosts = }'
        (self.folder / "topology.toml").write_text(
            f'[control]\nhost = "{self.address(0)}"\ndelta_limit = "4KiB"\n[node]\nmemory = "512MiB"\n'
            f'[warehouse]\ndistributions = 12\n[compute]\n{compute}\n')
        (self.folder / "store").mkdir()
        subprocess.run([self.sixty, "keygen", "--data", self.folder / "0"], check=True, capture_output=True)
        for host in self.hosts:
            (self.folder / str(host)).mkdir(exist_ok=True)
            (self.folder / str(host) / "store").symlink_to(self.folder / "store")
            if host > 0:
                os.link(self.folder / "0/cluster.key", self.folder / str(host) / "cluster.key")
            self.start(host)

    def close(self) -> None:
        for server in self.servers.values():
            server.kill()
            server.wait()
        for host in self.hosts:
            subprocess.run(["ip", "netns", "delete", self.namespace(host)], capture_output=True)

    def start(self, host: int) -> None:
        node = [] if self.is_local else ["--node", f"compute{host}" if host else "control"]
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
        return self.on(0, self.sixty, "--server", f"{self.address(0)}:6060", *arguments)

    def run(self, command: list[str | Path], text: str = "") -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(command, input=text, text=True, capture_output=True, env=self.environment,
                                  timeout=PATIENCE)
        except subprocess.TimeoutExpired as late:
            raise Hang(command) from late

    def status(self) -> dict[str, Any]:
        said = self.run([self.sixty, "status", "--data", self.folder / "0", "--format", "json"]).stdout
        report: dict[str, Any] = json.loads(said) if said else {"state": "down", "nodes": []}
        if said:
            self.environment["SIXTY_SERVER_KEY"] = report["server_key"]
        return report

    def process_ids(self) -> list[int]:
        """Control's is first."""
        pids = [server.pid for server in self.servers.values()]
        children = Path(f"/proc/{pids[0]}/task/{pids[0]}/children")
        return pids + [int(child) for child in children.read_text().split()] if self.is_local else pids
