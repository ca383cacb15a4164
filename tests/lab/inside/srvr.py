"""ZooKeeper's four-letter words. As a program, it takes an address and a word."""

import functools
import json
import socket
import ssl
import sys
from pathlib import Path
from typing import Any

LINKS = "/opt/lab/zookeeper.json"


@functools.cache
def links() -> dict[str, Any]:
    """`ports` has each server's client port by its address, and `options` are kazoo's."""
    return dict(json.loads(Path(LINKS).read_text()))


def parse_srvr(answer: str) -> dict[str, str] | None:
    """Keys are as the server prints them, such as "Mode" and "Zxid"."""
    fields = dict(line.split(": ", 1) for line in answer.splitlines() if ": " in line)
    return fields if "Mode" in fields else None


def ask(address: str, word: str, timeout: float = 1) -> str:
    try:
        with (
            socket.create_connection((address, links()["ports"][address]), timeout) as plain,
            _tls().wrap_socket(plain) if "ca" in links()["options"] else plain as connection,
        ):
            connection.sendall(word.encode())
            return connection.makefile().read()
    except OSError:
        return ""


def ask_srvr(address: str) -> dict[str, str] | None:
    return parse_srvr(ask(address, "srvr"))


@functools.cache
def _tls() -> ssl.SSLContext:
    options = links()["options"]
    context = ssl.create_default_context(cafile=options["ca"])
    context.check_hostname = False
    context.load_cert_chain(options["certfile"], options["keyfile"], options["keyfile_password"])
    return context


if __name__ == "__main__":
    print(ask(sys.argv[1], sys.argv[2], timeout=3))
