"""Addresses as ZooKeeper's configs and Kafka's ``zookeeper.connect`` spell them."""

from __future__ import annotations

import re
from typing import Iterable, NamedTuple

from .errors import MigrationError

CONNECT = "zookeeper.connect"
AUTHORIZER_URL = "authorizer.zookeeper.url"
DEFAULT_CLIENT_PORT = 2181
_HIGHEST_PORT = 65535

_ENDPOINT = re.compile(
    # Java takes the last colon for the port's, so an IPv6 address with a port needs no brackets.
    r"(?:\[(?P<bracketed>[^\]\s]+)\]|(?P<plain>[\w.-]+|(?:[\da-fA-F]*:){2,7}[\da-fA-F.]+(?=:)))"
    r"(?::(?:\+?0*(?P<port>\d{1,5}))?)?"
)
_LOOPBACK = re.compile(r"(ip6-)?localhost\d?(\.localdomain\d?)?\.?|127(\.\d+)+|[0:]*:[01]|0\.0\.0\.0", re.IGNORECASE)


def is_wildcard(host: str) -> bool:
    return host in ("0.0.0.0", "::", "0:0:0:0:0:0:0:0")


class Endpoint(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Endpoint:
        match = _ENDPOINT.fullmatch(text.strip())
        if not match or int(match["port"] or 0) > _HIGHEST_PORT:
            raise MigrationError(f"{text!r} is not a host:port. An IPv6 address goes in brackets.")
        return cls(match["bracketed"] or match["plain"], int(match["port"] or DEFAULT_CLIENT_PORT))

    @property
    def is_local(self) -> bool:
        """Whether it means another server on each host."""
        return bool(_LOOPBACK.fullmatch(self.host))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_all(texts: Iterable[str]) -> list[Endpoint]:
    return [Endpoint.parse(text) for text in texts]


class ConnectString(NamedTuple):
    endpoints: tuple[Endpoint, ...]
    chroot: str  # "" when there is none

    @classmethod
    def parse(cls, text: str) -> ConnectString:
        hosts, slash, path = text.strip().partition("/")
        if "," in path and re.search(r",[^/]*:\d", path):
            raise MigrationError(f"{text!r} has a chroot before its last host. Write it once, at the end.")
        endpoints = [Endpoint.parse(host) for host in hosts.split(",") if host.strip()]
        if not endpoints:
            raise MigrationError(f"{text!r} names no ZooKeeper server.")
        return cls(tuple(dict.fromkeys(endpoints)), (slash + path).rstrip("/"))

    def __str__(self) -> str:
        return ",".join(map(str, self.endpoints)) + self.chroot
