"""How our probes prove themselves to ZooKeeper. A process has one identity, set once as it starts."""

from __future__ import annotations

import socket
import ssl
import tempfile
from dataclasses import dataclass, field
from functools import lru_cache

from .._core.errors import MigrationError
from .._host import network


@dataclass(frozen=True)
class Access:
    """The certificates and the key are PEM text."""

    tls_ca: str = ""
    tls_cert: str = ""
    tls_key: str = field(default="", repr=False)
    tls_key_password: str | None = field(default=None, repr=False)
    tls_check_names: bool = True
    sasl_user: str | None = None
    sasl_password: str | None = field(default=None, repr=False)
    digest: str | None = field(default=None, repr=False)

    @property
    def uses_tls(self) -> bool:
        return bool(self.tls_ca)

    def use(self) -> None:
        global _current
        _current = self

    def secure(self, link: socket.socket, host: str) -> socket.socket:
        """Put TLS, if it is in use, on a connected socket."""
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not self.uses_tls:
            return link
        # No certificate names the loopback address, at which a dest asks its own server.
        is_named = self.tls_check_names and not network.is_loopback(link.getpeername()[0])
        return self._context(check_names=is_named).wrap_socket(link, server_hostname=host)

    @lru_cache(maxsize=2)  # noqa: B019
    def _context(self, *, check_names: bool) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cadata=self.tls_ca)
        except (ssl.SSLError, TypeError):
            raise MigrationError("zk_migration_tls_ca_file holds no PEM certificate. Convert a JKS first.") from None
        context.check_hostname = check_names
        # Python 3.13 would refuse certificates that Java, and so every broker, accepts.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if self.tls_cert:
            # ssl reads a key only from a file. This one has no name, and is in memory.
            with tempfile.TemporaryFile(dir="/dev/shm", buffering=0) as file:
                file.write(f"{self.tls_cert}\n{self.tls_key}".encode())
                try:
                    context.load_cert_chain(f"/proc/self/fd/{file.fileno()}", None, self.tls_key_password or "")
                except ssl.SSLError:
                    raise MigrationError(
                        "zk_migration_tls_cert_file and zk_migration_tls_key_file are not a PEM certificate and its "
                        "key, or zk_migration_tls_key_password is wrong."
                    ) from None
        return context


_current = Access()


def current() -> Access:
    return _current
