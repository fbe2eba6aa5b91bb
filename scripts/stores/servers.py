"""Starts Azurite or MinIO, each with an empty container or bucket named `lake`."""

import base64
import hmac
import http.client
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

ACCOUNT = "account"
ACCOUNT_KEY = base64.b64encode(b"the key of a storage account").decode()
S3_USER = "key-id"
S3_SECRET = "the-secret-of-a-key"


def signature(rights: str = "rwdlac") -> str:
    """An account's shared access signature."""
    fields = {"sp": rights, "ss": "b", "srt": "sco", "se": "2100-01-01T00:00:00Z", "sv": "2019-12-12"}
    signed = "\n".join([ACCOUNT, rights, "b", "sco", "", fields["se"], "", "", fields["sv"], ""])
    digest = hmac.digest(base64.b64decode(ACCOUNT_KEY), signed.encode(), "sha256")
    return urlencode({**fields, "sig": base64.b64encode(digest).decode()})


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serving(command: list[str], variables: dict[str, str], port: int, first: tuple[str, str]) -> Iterator[int]:
    """Gives the port once the server has granted the first request."""
    dies_with_us = ["setpriv", "--pdeathsig", "KILL"]
    with subprocess.Popen(dies_with_us + command, env=os.environ | variables, stdout=subprocess.DEVNULL) as server:
        try:
            while not is_granted(port, *first):
                if server.poll() is not None:
                    raise RuntimeError(f"{command[0]} ended with status {server.returncode}")
                time.sleep(0.05)
            yield port
        finally:
            server.kill()


def is_granted(port: int, method: str, path: str) -> bool:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        connection.request(method, path)
        return connection.getresponse().status < 300
    except ConnectionError:
        return False
    finally:
        connection.close()


@contextmanager
def azurite() -> Iterator[int]:
    port = free_port()
    # Its collection of garbage, after ten minutes, would stall it for minutes more.
    program = ("require('azurite/dist/src/blob/utils/constants').DEFAULT_GC_INTERVAL_MS = 2 ** 30;"
               "require('azurite/dist/src/blob/main')")
    flags = f"--blobHost 127.0.0.1 --blobPort {port} --inMemoryPersistence --disableTelemetry --silent"
    create = ("PUT", f"/{ACCOUNT}/lake?restype=container&{signature()}")
    variables = {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{ACCOUNT_KEY}"}
    with serving(["node", "--eval", program, "azurite", *flags.split()], variables, port, create):
        yield port


@contextmanager
def minio(folder: Path) -> Iterator[int]:
    port = free_port()
    (folder / "minio/lake").mkdir(parents=True, exist_ok=True)
    program = Path(os.environ["SIXTY_CONDA_PROGRAMS"]) / "minio"
    command = [str(program), "server", "--quiet", "--address", f"127.0.0.1:{port}", str(folder / "minio")]
    variables = {
        "HOME": str(folder),
        "MINIO_ROOT_USER": S3_USER,
        "MINIO_ROOT_PASSWORD": S3_SECRET,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CI_CD": "on",
    }
    with serving(command, variables, port, ("GET", "/minio/health/cluster")):
        yield port
