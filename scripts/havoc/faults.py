"""What is done to the warehouse. Each fault is healed before the next, while the clients go on."""
import os
import random
import shutil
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


def kill_control(cluster: Cluster, chance: random.Random) -> None:
    cluster.restart(chance.choice(cluster.controls))


def wipe_host(cluster: Cluster, chance: random.Random) -> None:
    host = chance.choice(cluster.hosts)
    cluster.servers[host].kill()
    cluster.servers[host].wait()
    shutil.rmtree(cluster.folder / str(host), ignore_errors=True)
    cluster.restart(host)


def outlast_control(cluster: Cluster, chance: random.Random) -> None:
    """If it leads, the other one takes over meanwhile, and then both run."""
    paused = cluster.servers[chance.choice(cluster.controls)]
    paused.send_signal(signal.SIGSTOP)
    time.sleep(chance.uniform(4.5, 8))
    paused.send_signal(signal.SIGCONT)


def upset_store(cluster: Cluster, chance: random.Random) -> None:
    every = chance.choice(["busy_every", "cut_every", "lose_answer_every"])
    cluster.tell_store({"delay": chance.choice([0, 0.05, 0.5]), every: chance.randint(1, 4)})
    time.sleep(duration(chance))
    cluster.tell_store({})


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
    weights: dict[Callable[[Cluster, random.Random], None], int] = {
        kill_node: 6, kill_control: 3, stop_process: 4, scale: 4, pause: 1, cut_link: 0 if cluster.is_local else 8,
        wipe_host: 3 if cluster.store else 0, outlast_control: 2 if cluster.store else 0,
        upset_store: 5 if cluster.store_server else 0}
    return chance.choices(list(weights), list(weights.values()))[0]
