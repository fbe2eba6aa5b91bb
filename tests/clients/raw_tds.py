"""What no driver sends: a connection that is malformed is closed, and no other."""
import os
import random
import socket
import struct
import unittest
from contextlib import suppress

PRELOGIN = b"\x01\x00\x06\x00\x01\xff\x02"


def packet(kind, body, status=1):
    return struct.pack(">BBHI", kind, status, len(body) + 8, 0) + body


def batch(text):
    return packet(1, b"\4\0\0\0" + text.encode("utf-16-le"))


def login():
    password = bytes((byte << 4 & 255 | byte >> 4) ^ 0xA5 for byte in os.environ["PASSWORD"].encode("utf-16-le"))
    fixed = struct.pack("<4xII28x4H", 0x74000004, 4096, 94, 2, 98, len(password) // 2).ljust(94, b"\0")
    return packet(16, fixed + "sa".encode("utf-16-le") + password)


def connect(*requests):
    link = socket.create_connection(("127.0.0.1", int(os.environ["PORT"])), timeout=30)
    for request in requests:
        ask(link, request)
    return link


def ask(link, request):
    """The reply, or nothing if the connection was closed."""
    with suppress(ConnectionError):
        link.sendall(request)
        return link.recv(65536)
    return b""


class Malformed(unittest.TestCase):
    def test_only_that_connection_is_closed(self):
        greeting = packet(18, PRELOGIN)
        with connect(greeting, login()) as sound:
            for before, request in [([], b"GET / HT"), ([], batch("SELECT 1")), ([greeting], batch("SELECT 1")),
                                    ([], packet(18, b"\0" * 9000, 0) * 2), ([greeting], packet(16, b"\xff" * 94)),
                                    ([greeting, login()], packet(1, b"\xff\xff\xff\xff"))]:
                with connect(*before) as link:
                    self.assertEqual(ask(link, request.ljust(20000, b"\0") if request[0] > 18 else request), b"")
            dice = random.Random(1)
            call = b"\4\0\0\0\xff\xff\x0a\0\0\0"
            for _ in range(20):
                with connect(greeting, login()) as link:
                    while ask(link, packet(3, call + b"\0\0" + bytes([dice.choice(b"\x26\x6a\x2b\xe7\xf1")])
                                           + bytes(dice.choices(range(9), k=dice.randrange(20))))):
                        pass
            self.assertIn(b"\xd1\x04\x2a\0\0\0", ask(sound, batch("SELECT 42")))

    def test_a_withdrawn_request_is_not_run(self):
        with connect(packet(18, PRELOGIN), login()) as link:
            ask(link, packet(1, batch("CREATE TABLE withdrawn (n int)")[8:], 3))
            self.assertIn(b"\xd1\0\xfd", ask(link, batch("SELECT OBJECT_ID('withdrawn')")))


unittest.main()
