"""This host's addresses, and what it can reach."""

from __future__ import annotations

import ipaddress
import socket
from contextlib import suppress
from pathlib import Path
from typing import Iterable

from .._core.endpoints import Endpoint, is_wildcard
from .._core.errors import MigrationError


def resolve(host: str) -> list[str]:
    if not (addresses := lookup(host)):
        raise MigrationError(f"The name {host!r} does not resolve here. Correct the name, or DNS.")
    return addresses


def name_of(address: str) -> str | None:
    with suppress(OSError):
        return socket.gethostbyaddr(address)[0].lower()
    return None


def addresses_of(endpoints: Iterable[Endpoint]) -> list[Endpoint]:
    return [Endpoint(address, port) for host, port in endpoints for address in lookup(host)]


def is_here(name: str) -> bool:
    return any(map(is_own, lookup(name)))


def is_reachable_at(name: str) -> bool:
    """Whether a server here that binds this name or address would be heard by other hosts."""
    return any(is_own(address) and not is_loopback(address) for address in lookup(name)[:1])


def is_loopback_alias(name: str) -> bool:
    """Debian maps a host's name to 127.0.1.1 in its own /etc/hosts, though others know it by that name."""
    return name != "127.0.1.1" and lookup(name)[:1] == ["127.0.1.1"]


def canonical(address: str | bytes) -> str:
    """One spelling for what Java, the kernel and Python each spell differently."""
    parsed = ipaddress.ip_address(address.partition("%")[0] if isinstance(address, str) else address)
    return str(getattr(parsed, "ipv4_mapped", None) or parsed)


def ip_version(address: str) -> int:
    return ipaddress.ip_address(address).version


def ip_versions() -> tuple[int, ...]:
    interfaces = Path("/proc/net/if_inet6")
    return (4, 6) if interfaces.exists() and interfaces.read_text() else (4,)


def bound_socket(address: str, port: int = 0, kind: int = socket.SOCK_STREAM) -> socket.socket:
    bound = socket.socket(socket.AF_INET if ip_version(address) == 4 else socket.AF_INET6, kind)
    try:
        # ZooKeeper can take a port over while our connections on it last only if both sides ask for this.
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind((address, port))
    except OSError:
        bound.close()
        raise
    return bound


def is_own(address: str) -> bool:
    """ip_nonlocal_bind lets any address be bound, but gives no route from it. Nothing is sent."""
    with suppress(OSError), bound_socket(address, kind=socket.SOCK_DGRAM) as unused:
        unused.connect(unused.getsockname())
        return True
    return False


def is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address.partition("%")[0]).is_loopback


def from_here(listener: Endpoint) -> Endpoint:
    return Endpoint("127.0.0.1" if is_wildcard(listener.host) else listener.host, listener.port)


def wildcard_for(name: str) -> str:
    return "0.0.0.0" if ip_version(resolve(name)[0]) == 4 else "::"


def connection_error(endpoint: Endpoint, timeout: float = 3) -> OSError | None:
    try:
        socket.create_connection(endpoint, timeout).close()
    except OSError as error:
        return error
    return None


def lookup(host: str) -> list[str]:
    """IPv4 first, as Java would prefer it. Empty for a name that does not resolve."""
    with suppress(socket.gaierror, UnicodeError):
        answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        return sorted({str(answer[4][0]).partition("%")[0] for answer in answers}, key=lambda a: (ip_version(a), a))
    return []
