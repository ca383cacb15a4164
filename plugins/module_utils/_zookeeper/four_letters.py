"""ZooKeeper's four-letter words, over a socket of their own."""

from __future__ import annotations

import re
import socket
import ssl
from typing import Sequence

from .._core import zxid
from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from .._host.waiting import at_once
from . import access
from .ensemble import Connection, Serving

VOTER_MODES = ("leader", "follower")

_TIMEOUT_SECONDS = 3
_CONNECTION = re.compile(r"^ /(\S+):(\d+)\[.*sid=(0x\w+).*?,to=(\d+)", re.MULTILINE)
_DISTRUST = re.compile("CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE")


def srvr(endpoint: Endpoint, through: socket.socket | None = None) -> Serving | None:
    """None unless it serves. `through` is a socket that is bound and not yet connected."""
    fields = dict(re.findall(r"^([\w /]+): (.*)$", _ask(endpoint, b"srvr", through), re.MULTILINE))
    if not {"Mode", "Node count"} <= fields.keys():
        return None
    # Old releases and vendors' builds lack some of the other lines.
    return Serving(
        version=re.split("[-,]", fields.get("Zookeeper version", "of an unknown version"))[0],
        mode=fields["Mode"],
        zxid=zxid.from_hex(fields.get("Zxid", "0")),
        nodes=int(fields["Node count"]),
        clients=int(fields["Connections"]) - 1 if "Connections" in fields else None,
        largest_write=int(fields.get("Proposal sizes last/min/max", "0").rpartition("/")[2]),
    )


def srvr_all(endpoints: Sequence[Endpoint]) -> dict[Endpoint, Serving | None]:
    return dict(zip(endpoints, at_once(srvr, endpoints)))


def cons(endpoint: Endpoint) -> dict[int, Connection] | None:
    """The connected sessions by their ids. None unless it serves and allows the word."""
    answer = _ask(endpoint, b"cons", None)
    if not answer.startswith(" /"):
        return None
    return {
        zxid.from_hex(session): Connection(address=address.strip("[]"), port=int(port), timeout_ms=int(timeout))
        for address, port, session, timeout in _CONNECTION.findall(answer)
    }


def conf(endpoint: Endpoint) -> dict[str, str]:
    """Empty where the word is not allowed."""
    return dict(re.findall(r"^([\w.]+)=(.*)$", _ask(endpoint, b"conf", None), re.MULTILINE))


def mntr(endpoint: Endpoint) -> dict[str, str]:
    """Empty where the word is not allowed."""
    return dict(re.findall(r"^zk_(\w+)\t(.*)$", _ask(endpoint, b"mntr", None), re.MULTILINE))


def _ask(endpoint: Endpoint, word: bytes, through: socket.socket | None) -> str:
    try:
        with through or socket.create_connection(endpoint, _TIMEOUT_SECONDS) as plain:
            if through:
                plain.settimeout(_TIMEOUT_SECONDS)
                plain.connect(endpoint)
            with access.current().secure(plain, endpoint.host) as link, link.makefile(errors="replace") as answer:
                link.sendall(word)
                return answer.read()
    except ssl.SSLCertVerificationError as error:
        raise MigrationError(
            f"The certificate of {endpoint} is refused: {error.verify_message.rstrip('.')}. Correct it, or "
            "zk_migration_tls_ca_file. If the brokers check no names, set zk_migration_tls_check_names=false."
        ) from None
    except OSError as error:
        if isinstance(error, ssl.SSLError) and _DISTRUST.search(error.reason or ""):
            raise MigrationError(
                f"{endpoint} wants a certificate that it trusts in zk_migration_tls_cert_file."
            ) from None
        return ""
