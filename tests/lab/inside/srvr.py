"""ZooKeeper's `srvr` command."""

import socket


def parse_srvr(answer: str) -> dict[str, str] | None:
    """Keys are as the server prints them, such as "Mode" and "Zxid"."""
    fields = dict(line.split(": ", 1) for line in answer.splitlines() if ": " in line)
    return fields if "Mode" in fields else None


def ask_srvr(address: str, timeout: float = 1) -> dict[str, str] | None:
    try:
        with socket.create_connection((address, 2181), timeout) as connection:
            connection.sendall(b"srvr")
            return parse_srvr(connection.makefile().read())
    except OSError:
        return None
