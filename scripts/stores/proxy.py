"""An HTTP proxy that delays, fails, cuts and shortens answers. It also plays a service that gives out tokens."""

import base64
import http.client
import itertools
import json
import re
import socket
import ssl
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote_plus

from . import servers

CLIENT_SECRET = "the secret of an application"
IDENTITY_HEADER = "the proof of being on the machine"
TOKEN = "a-token"


@dataclass
class Mischief:
    """Each `_every` counts the requests whose first line matches `only`, and is off at 0."""

    only: str = ""
    delay: float = 0
    busy_every: int = 0
    cut_every: int = 0
    lose_answer_every: int = 0
    refuse_every: int = 0
    redirect_every: int = 0
    short_pages: bool = False


def first_of_page(page: bytes) -> bytes:
    """Keeps a listing's first object, and says that more follow."""
    entries = list(re.finditer(rb"<(Blob|Contents)>.*?<(?:Name|Key)>(.*?)</.*?</\1>", page, re.DOTALL))
    if len(entries) < 2:
        return page
    page = page[:entries[0].end()] + page[entries[-1].end():]
    name = entries[0][2]
    if entries[0][1] == b"Blob":
        return re.sub(rb"<NextMarker ?/>|<NextMarker>.*</NextMarker>", b"<NextMarker>%s</NextMarker>" % name, page)
    token = base64.b64encode(unquote_plus(name.decode()).encode())
    more = b"<IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken>" % token
    return page.replace(b"<IsTruncated>false</IsTruncated>", more)


class Proxy(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, store_port: int, tls: ssl.SSLContext | None = None, host: str = "127.0.0.1") -> None:
        super().__init__((host, 0), Relay)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.store_port = store_port
        self.url = f"http{'s' if tls else ''}://{host}:{self.server_port}"
        self.behave(Mischief())
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_bind(self) -> None:
        """The base class would look its own name up."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def behave(self, mischief: Mischief) -> None:
        self.mischief = mischief
        self.turns = itertools.count(1)
        self.requests: list[str] = []

    def handle_error(self, request: object, client_address: object) -> None:
        """A client may hang up at any time."""


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Proxy

    def setup(self) -> None:
        super().setup()
        self.store = http.client.HTTPConnection("127.0.0.1", self.server.store_port)
        self.piece = memoryview(bytearray(1 << 20))

    def finish(self) -> None:
        self.store.close()
        super().finish()

    def log_message(self, format: str, *args: object) -> None:
        self.server.requests.append(f"{self.command} {self.path} {self.headers.get('range', '')}")

    def answer(self, status: int, body: bytes = b"", location: str = "") -> None:
        self.send_response(status)
        if location:
            self.send_header("Location", location)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def relay(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        mischief = self.server.mischief if re.search(self.server.mischief.only, self.requestline) else Mischief()
        turn = next(self.server.turns) if mischief is self.server.mischief else 0

        def is_due(every: int) -> bool:
            return every > 0 and turn % every == 0

        time.sleep(mischief.delay)
        if "/token" in self.path:
            return self.give_token(body)
        if is_due(mischief.busy_every) or is_due(mischief.refuse_every):
            return self.answer(503 if is_due(mischief.busy_every) else 403)
        if is_due(mischief.redirect_every):
            return self.answer(307, location=self.server.url + "/elsewhere")
        response = self.forward(body)
        if is_due(mischief.lose_answer_every):
            return self.hang_up()
        if mischief.short_pages and re.search("comp=list|list-type=2", self.path):
            return self.answer(response.status, first_of_page(response.read()))
        return self.pass_on(response, is_due(mischief.cut_every))

    def give_token(self, form: bytes) -> None:
        has_secret = parse_qs(form.decode()).get("client_secret") == [CLIENT_SECRET]
        if has_secret or self.headers.get("X-IDENTITY-HEADER") == IDENTITY_HEADER:
            self.answer(200, json.dumps({"access_token": TOKEN, "expires_in": "3599"}).encode())
        else:
            self.answer(401, json.dumps({"error": "invalid_client", "error_description": form.decode()}).encode())

    def forward(self, body: bytes) -> http.client.HTTPResponse:
        path = self.path
        if self.headers.get("Authorization") == f"Bearer {TOKEN}":
            del self.headers["Authorization"]
            path += ("&" if "?" in path else "?") + servers.signature()
        # The store may have closed a connection that was idle.
        try:
            self.store.request(self.command, path, body or None, dict(self.headers))
            return self.store.getresponse()
        except ConnectionError:
            self.store.close()
            self.store.request(self.command, path, body or None, dict(self.headers))
            return self.store.getresponse()

    def pass_on(self, response: http.client.HTTPResponse, is_cut: bool) -> None:
        whole = response.read() if response.chunked else b""
        self.send_response(response.status)
        for name, value in response.getheaders():
            if name.lower() not in ("transfer-encoding", "connection", "keep-alive", "date", "server"):
                self.send_header(name, value)
        if response.chunked:
            self.send_header("Content-Length", str(len(whole)))
        self.end_headers()
        if is_cut:
            whole += response.read()
            self.wfile.write(whole[: len(whole) // 2])
            return self.hang_up()
        self.wfile.write(whole)
        while size := response.readinto(self.piece):
            self.wfile.write(self.piece[:size])
        return response.close()

    def hang_up(self) -> None:
        self.close_connection = True
        self.connection.shutdown(socket.SHUT_RDWR)

    def __getattr__(self, name: str) -> object:
        """The base class looks for a `do_` method for each verb."""
        if name.startswith("do_"):
            return self.relay
        raise AttributeError(name)
