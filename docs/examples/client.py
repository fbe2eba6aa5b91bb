"""Usage: client.py HOST:PORT SERVER_KEY SQL, with sa's password in SIXTY_PASSWORD. See ../protocol.md."""
import os
import sys
from typing import Any

import msgpack
import zmq

address, server_key, query = sys.argv[1:]
socket = zmq.Context().socket(zmq.DEALER)
socket.curve_serverkey = server_key.encode()
socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
socket.rcvtimeo, socket.linger = 60_000, 0
socket.connect(f"tcp://{address}")


def send(kind: str, **fields: Any) -> None:
    socket.send(msgpack.packb({"type": kind, **fields}))


def receive() -> Any:
    reply = msgpack.unpackb(socket.recv())
    if reply.get("error"):
        sys.exit("Error {number}: {message}".format(**reply["error"]))
    return reply


send("hello", version=1, user="sa", password=os.environ["SIXTY_PASSWORD"])
receive()
send("sql", text=query)
while (reply := receive())["type"] != "done":
    if reply["type"] == "columns":
        print([column["name"] for column in reply["columns"]])
    elif reply["type"] == "rows":
        print(*reply["rows"], sep="\n")
        send("more")  # Credit for the next rows.
send("metrics")
for actor in receive()["actors"]:
    print("{role} {id} on {node}: depth {depth}, peak {peak_depth}".format(**actor))
