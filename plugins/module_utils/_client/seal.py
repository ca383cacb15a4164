"""The seal: no broker can register in the source's stale copy, so none can lead partitions from it."""

from __future__ import annotations

from typing import Any

from .._model.errors import MigrationError
from .session import TIMEOUT_SECONDS, Session, Unavailable

_CREATE, _ADMIN = 4, 16
_NEVER_REACHED = 1_000_000


def path_of(chroot: str) -> str:
    return f"{chroot}/brokers/ids"


def read_acl(session: Session, chroot: str) -> tuple[list[Any], int]:
    """The ACL that carries the seal, and its version."""
    path = path_of(chroot)
    answer = session.result(session.client.get_acls_async(path), path)
    if answer is None:
        raise MigrationError(f"There is no {path} on {session.where}. Check the brokers' zookeeper.connect.")
    return answer[0], answer[1].aversion


def is_in_acl(session: Session, chroot: str) -> bool:
    return not any(entry.perms & _CREATE for entry in read_acl(session, chroot)[0])


def may_apply(session: Session, chroot: str) -> bool:
    """Ask for a change of the ACL under a version that it does not have. A server checks the right first."""
    from kazoo.exceptions import BadVersionError, NoAuthError

    acl, version = read_acl(session, chroot)
    if any(entry.perms & _ADMIN and entry.id.scheme == "world" for entry in acl):
        return True
    answer = session.client.set_acls_async(path_of(chroot), acl, version + _NEVER_REACHED)
    answer.wait(TIMEOUT_SECONDS)
    if not isinstance(answer.exception, (BadVersionError, NoAuthError)):
        raise Unavailable(f"ZooKeeper at {session.where} did not say whether we may seal it. Run again.")
    return isinstance(answer.exception, BadVersionError)


def would_hold(session: Session, chroot: str) -> bool:
    """Whether the server enforces ACLs on us: seal a znode of our own, in a transaction that always fails."""
    from kazoo.exceptions import NoAuthError
    from kazoo.security import READ_ACL_UNSAFE

    probe = f"{path_of(chroot)}/zk-migration-probe"
    attempt = session.client.transaction()
    attempt.create(probe, acl=READ_ACL_UNSAFE)
    attempt.create(f"{probe}/child")
    attempt.check(f"{probe}/missing", 0)
    return any(isinstance(result, NoAuthError) for result in session.result(attempt.commit_async(), probe))


def apply(session: Session, chroot: str, acl: list[Any], version: int) -> None:
    path = path_of(chroot)
    sealed = [entry._replace(perms=entry.perms & ~_CREATE) for entry in acl]
    session.result(session.client.set_acls_async(path, sealed, version), path)


def is_in_force(session: Session, chroot: str) -> bool:
    """Try to register, in a transaction whose second step always fails, so that nothing is written."""
    from kazoo.exceptions import NoAuthError

    probe = f"{path_of(chroot)}/zk-migration-probe"
    attempt = session.client.transaction()
    attempt.create(probe, ephemeral=True)
    attempt.check(f"{probe}/missing", 0)
    return isinstance(session.result(attempt.commit_async(), probe)[0], NoAuthError)
