"""The seal: no broker can register in the source's stale copy, so none can lead partitions from it."""

from __future__ import annotations

from functools import partial
from typing import Any, Sequence

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from .._core.zxid import to_hex
from .._host.journal import Journal
from .._host.layouts import KAFKA
from .._zookeeper import four_letters
from .._zookeeper.ensemble import Ensembles
from .._zookeeper.session import TIMEOUT_SECONDS, Session, Unavailable, connect, refuse_if_dest
from .plan import IGNORES_ACLS

_CREATE, _ADMIN = 4, 16
_NEVER_REACHED = 1_000_000
# The digest may be a super user's, whom no ACL stops.
_as_a_broker = partial(connect, with_digest=False)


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


def _may_apply(session: Session, chroot: str) -> bool:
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


def try_out(session: Session, source: Sequence[Endpoint], chroot: str) -> None:
    """Refuse unless we may seal, and the server would hold a broker to that. It seals only a znode of our own."""
    from kazoo.security import READ_ACL_UNSAFE

    if not _may_apply(session, chroot):
        raise MigrationError(
            f"We could not seal {path_of(chroot)}, as its ACL gives us no ADMIN. Use the brokers' identity."
        )
    with _as_a_broker(source) as broker:
        attempt = broker.client.transaction()
        attempt.create(_probe(chroot), acl=READ_ACL_UNSAFE)
        attempt.create(f"{_probe(chroot)}/child")
        if not _meets_an_acl(broker, attempt, chroot):
            raise MigrationError(IGNORES_ACLS)


def apply(ensembles: Ensembles, state_dir: str, *, check_mode: bool) -> str | None:
    """Prove a write on the dest, seal the source, and prove that too. Says what it did, unless it was sealed."""
    chroot, done = ensembles.chroot, None
    with connect(ensembles.source) as source:
        if not is_in_acl(source, chroot):
            if check_mode:
                return f"The source's {path_of(chroot)} would be sealed."
            written, path = prove_write(ensembles), path_of(chroot)
            refuse_if_dest(source, ensembles.dest_ids)
            acl, version = read_acl(source, chroot)
            # A digest's id is a password hash: the journal is root's alone, and no result carries it.
            entries = [[entry.perms, entry.id.scheme, entry.id.id] for entry in acl]
            Journal(state_dir, KAFKA.role).record("sealing", path=path, acl=entries)
            sealed = [entry._replace(perms=entry.perms & ~_CREATE) for entry in acl]
            source.result(source.client.set_acls_async(path, sealed, version), path)
            done = f"The dest took a write, at {to_hex(written)}. The source's {path} is sealed."
    prove(ensembles)
    return done


def prove_write(ensembles: Ensembles) -> int:
    """Write through the dest's own quorum, and return the write's zxid."""
    answers, chroot = four_letters.srvr_all(ensembles.dests), ensembles.chroot
    voters = [dest for dest, answer in answers.items() if answer and answer["mode"] in four_letters.VOTER_MODES]
    if not voters:
        raise MigrationError("No dest serves as a voter. Start them, or see their logs.")
    with connect(voters) as session:
        # Ephemeral, so it goes with this session.
        request = session.client.create_async(f"{chroot}/zk-migration-proof-", ephemeral=True, sequence=True)
        path = session.result(request, chroot or "/")
        written = session.get(path) if path else None
    if not written:
        raise MigrationError(f"The dest has no {chroot}. Run --tags status.")
    return int(written[1].czxid)


def prove(ensembles: Ensembles) -> None:
    """Try to register on the source."""
    with _as_a_broker(ensembles.source) as session:
        session.sync()
        attempt, chroot = session.client.transaction(), ensembles.chroot
        attempt.create(_probe(chroot), ephemeral=True)
        if not (is_in_acl(session, chroot) and _meets_an_acl(session, attempt, chroot)):
            raise MigrationError(
                f"The seal is not in force: the source still lets a broker register under {path_of(chroot)}. "
                "If it runs with skipACL, have its owner block the brokers' hosts, and set zk_migration_seal=false."
            )


def _probe(chroot: str) -> str:
    return f"{path_of(chroot)}/zk-migration-probe"


def _meets_an_acl(session: Session, transaction: Any, chroot: str) -> bool:
    """It gets a last step that always fails, so that nothing is written."""
    from kazoo.exceptions import NoAuthError

    transaction.check(f"{_probe(chroot)}/missing", 0)
    return any(isinstance(result, NoAuthError) for result in session.result(transaction.commit_async(), chroot))
