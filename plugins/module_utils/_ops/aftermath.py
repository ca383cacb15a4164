"""After the promotion: proving a write, sealing the source, and finding what came too late."""

from __future__ import annotations

from itertools import islice
from typing import Collection, Sequence

from .._client import late_writes, seal
from .._client.session import Session, connect, refuse_if_dest
from .._host import four_letters
from .._host.journal import Journal
from .._model.endpoints import Endpoint
from .._model.errors import MigrationError
from .._model.zxid import to_hex

_LATE_WRITES_SHOWN = 50


def prove_write(dests: Sequence[Endpoint], chroot: str) -> str:
    """Write through the dest's own quorum, and return the write's zxid."""
    answers = four_letters.srvr_all(dests)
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
    return to_hex(written[1].czxid)


def seal_source(source: Session, chroot: str, dest_ids: Collection[int], journal: Journal) -> None:
    refuse_if_dest(source, dest_ids)
    acl, version = seal.read_acl(source, chroot)
    # A digest's id is a password hash: the journal is root's alone, and no result carries it.
    journal.record("sealing", path=seal.path_of(chroot), acl=[[e.perms, e.id.scheme, e.id.id] for e in acl])
    seal.apply(source, chroot, acl, version)


def prove_seal(source: Sequence[Endpoint], chroot: str) -> None:
    # The digest may be a super user's, whom no ACL stops.
    with connect(source, with_digest=False) as session:
        session.sync()
        holds = seal.is_in_acl(session, chroot) and seal.is_in_force(session, chroot)
    if not holds:
        raise MigrationError(
            f"The seal is not in force: the source still lets a broker register under {seal.path_of(chroot)}. "
            "If it runs with skipACL, have its owner block the brokers' hosts, and set zk_migration_seal=false."
        )


def find_late_writes(source: Session, dests: Sequence[Endpoint], chroot: str, cut: int) -> list[str]:
    with connect(dests) as dest:
        return list(islice(late_writes.find(source, dest, chroot, cut), _LATE_WRITES_SHOWN))
