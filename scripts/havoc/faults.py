"""What is done to the warehouse. Each fault is healed before the next, while the clients go on."""
import os
import random
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from .cluster import NODES, Cluster


def duration(chance: random.Random) -> float:
    """Mostly too short to be noticed, and sometimes long enough for a node's distributions to go to others."""
    return chance.uniform(4, 6) if chance.random() < 0.12 else chance.uniform(0.05, 0.6)


def signal_node(cluster: Cluster, chance: random.Random, *numbers: int, with_control: bool = False) -> None:
    pids = cluster.process_ids()[0 if with_control else 1:]
    # Control may have ended or replaced a process of its own by now, and the handle stays with the old one.
    with suppress(ProcessLookupError, IndexError), open(os.pidfd_open(chance.choice(pids))) as handle:
        for index, number in enumerate(numbers):
            time.sleep(duration(chance) if index else 0)
            signal.pidfd_send_signal(handle.fileno(), number)


def kill_node(cluster: Cluster, chance: random.Random) -> None:
    if cluster.is_local:
        return signal_node(cluster, chance, signal.SIGKILL)
    host = chance.randint(1, NODES)
    cluster.servers[host].kill()
    time.sleep(duration(chance))
    cluster.restart(host)


def kill_control(cluster: Cluster, _: random.Random) -> None:
    cluster.restart(0)


def stop_process(cluster: Cluster, chance: random.Random) -> None:
    signal_node(cluster, chance, signal.SIGSTOP, signal.SIGCONT, with_control=True)


def cut_link(cluster: Cluster, chance: random.Random) -> None:
    host, peer = chance.sample(cluster.hosts, 2)
    verdict = chance.choice(["drop", "reject with tcp reset"])
    cluster.filter(host, "table ip cut { chain arrivals { type filter hook input priority 0; "
                         f"ip saddr {cluster.address(peer)} meta l4proto tcp {verdict}; }}; }}")
    time.sleep(duration(chance))
    cluster.filter(host, "delete table ip cut")


def scale(cluster: Cluster, chance: random.Random) -> None:
    cluster.run(cluster.client("scale", str(chance.randint(1, NODES))))


def pause(cluster: Cluster, _: random.Random) -> None:
    cluster.run(cluster.client("pause"))
    cluster.run(cluster.client("resume"))


def choose(cluster: Cluster, chance: random.Random) -> Callable[[Cluster, random.Random], None]:
    faults = [kill_node, kill_control, stop_process, scale, pause, cut_link]
    return chance.choices(faults, [6, 3, 4, 4, 1, 0 if cluster.is_local else 8])[0]
