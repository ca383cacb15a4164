"""This host's addresses, and what it can reach."""

from __future__ import annotations

import ipaddress
import socket
from contextlib import suppress
from pathlib import Path
from typing import Iterable

from .._model.endpoints import Endpoint
from .._model.errors import MigrationError


def resolve(host: str) -> list[str]:
    """Every address of a host, IPv4 first, as Java would prefer it."""
    try:
        answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise MigrationError(f"The name {host!r} does not resolve here. Correct the name, or DNS.") from None
    return sorted({str(answer[4][0]).partition("%")[0] for answer in answers}, key=lambda a: (ip_version(a), a))


def ip_version(address: str) -> int:
    return ipaddress.ip_address(address).version


def ip_versions() -> tuple[int, ...]:
    interfaces = Path("/proc/net/if_inet6")
    return (4, 6) if interfaces.exists() and interfaces.read_text() else (4,)


def bound_socket(address: str, port: int = 0) -> socket.socket:
    bound = socket.socket(socket.AF_INET if ip_version(address) == 4 else socket.AF_INET6)
    try:
        # ZooKeeper can take a port over while our connections on it last only if both sides ask for this.
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind((address, port))
    except OSError:
        bound.close()
        raise
    return bound


def is_own(address: str) -> bool:
    with suppress(OSError), bound_socket(address):
        return True
    return False


def own_name(candidates: Iterable[str]) -> str | None:
    """The first of these names or addresses that stands for this host, and not for its loopback."""
    for name in candidates:
        with suppress(MigrationError):
            address = resolve(name)[0]
            if is_own(address) and not ipaddress.ip_address(address).is_loopback:
                return name
    return None


def connection_error(endpoint: Endpoint, timeout: float = 3) -> OSError | None:
    try:
        socket.create_connection(endpoint, timeout).close()
    except OSError as error:
        return error
    return None
