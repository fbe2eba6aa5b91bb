"""Runs a store for a test: `python3 -m stores azure|s3 FOLDER [ADDRESS]`.

It prints a line of JSON that says how to reach it. Each line of input is then a `Mischief` as JSON, and is
answered with the requests that have come since the last one.
"""

import json
import ssl
import subprocess
import sys
from pathlib import Path

from . import proxy, servers


def self_signed(certificate: Path) -> ssl.SSLContext:
    key = certificate.with_suffix(".key")
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=store -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


def main(kind: str, folder: Path, host: str = "127.0.0.1") -> None:
    with servers.azurite() if kind == "azure" else servers.minio(folder) as port:
        plain = proxy.Proxy(port, host=host)
        secure = proxy.Proxy(port, self_signed(folder / "certificate.pem"))
        facts = {
            "origin": plain.url,
            "tls_origin": secure.url,
            "certificate": str(folder / "certificate.pem"),
            "account": servers.ACCOUNT,
            "account_key": servers.ACCOUNT_KEY,
            "signature": servers.signature(),
            "reading_signature": servers.signature("rl"),
            "s3_user": servers.S3_USER,
            "s3_secret": servers.S3_SECRET,
            "client_secret": proxy.CLIENT_SECRET,
            "identity_header": proxy.IDENTITY_HEADER,
        }
        print(json.dumps(facts), flush=True)
        for line in sys.stdin:
            requests = plain.requests
            plain.behave(proxy.Mischief(**json.loads(line)))
            print(json.dumps(requests), flush=True)


main(sys.argv[1], Path(sys.argv[2]), *sys.argv[3:])
