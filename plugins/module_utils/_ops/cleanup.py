"""The last step: other tenants' data leaves the dest."""

from __future__ import annotations

import json
import re
import shlex
import socket
from dataclasses import dataclass
from typing import Collection, Mapping, Sequence

from .._client import prune
from .._client.prune import Pruning, Use
from .._client.roll_metadata import Metadata
from .._client.session import Session, connect
from .._host import four_letters, network
from .._host.dest import Dest
from .._host.waiting import poll
from .._model.endpoints import Endpoint
from .._model.errors import MigrationError
from .._model.subtree import STALE_PARTS, Subtree
from .._model.wording import some_of
from .._model.zxid import opened_by, to_hex

_OUR_COPY = r"\.(stale|observer|voter)-\d{8}T\d{6}Z\+*"
# An empty list has always meant the default.
_NOTHING = "none"
# Another run's probe is gone within this. A client stays.
_PROBE_SECONDS = 3


@dataclass(frozen=True)
class Request:
    dests: Sequence[Endpoint]
    dest_ids: Sequence[int]
    chroot: str
    paths: Sequence[str]
    cut: int
    broker_connections: Collection[str]
    written_via_dest: Collection[str]


def drop_other_tenants(dest: Endpoint, asked: Request, *, check_mode: bool) -> Pruning:
    if list(asked.paths) == [_NOTHING]:
        return Pruning()
    prune.check_roots(asked.paths, Subtree.of_kafka(asked.chroot))
    answer = four_letters.srvr(dest)
    with connect([dest]) as session:
        # Through an observer, or any other server, the deletions would reach the other tenants' live data.
        is_voter = answer and answer["mode"] in four_letters.VOTER_MODES
        if not is_voter or opened_by(session.id) not in asked.dest_ids:
            raise MigrationError(f"{dest} is not a voter of the promoted dest. Run --tags status.")
        roots = asked.paths or (prune.foreign_roots(session, asked.chroot) if asked.chroot else [])
        clients = _other_clients(session, asked) if roots else {}
        use = Use(asked.cut, asked.dest_ids, clients, asked.written_via_dest)
        if clients and not asked.paths and (found := prune.prune(session, roots, use, check_mode=True)).dropped:
            raise MigrationError(_refusal(clients, found))
        return prune.prune(session, roots, use, check_mode=check_mode)


def _other_clients(session: Session, asked: Request) -> dict[str, str]:
    """The address of each session on the dest that is neither a broker's nor ours."""
    metadata = Metadata(session, asked.chroot)
    known = {to_hex(each.session) for each in metadata.registrations(metadata.broker_ids()).values()}
    known.add(to_hex(session.id))

    def look() -> dict[str, str]:
        found = {}
        for dest in asked.dests:
            if (connected := four_letters.cons(dest)) is None:
                raise MigrationError(f"{dest} does not say who its clients are. Allow cons in 4lw.commands.whitelist.")
            for number, each in connected.items():
                # A broker's authorizer has a session of its own.
                end = Endpoint(network.canonical(each["address"]), each["port"])
                if number not in known and str(end) not in asked.broker_connections:
                    found[number] = end.host
        return found

    first = look()
    poll(lambda: first.keys().isdisjoint(look()), _PROBE_SECONDS, 0.5)
    return {number: address for number, address in look().items() if number in first}


def _refusal(clients: Mapping[str, str], found: Pruning) -> str:
    listed = json.dumps(list(found.dropped))
    # Ansible would take braces in a znode's name for a template.
    variable = f'{{"zk_migration_cleanup_paths": {"!unsafe " * ("{" in listed)}{listed}}}'
    named = some_of([f"session {number} from {address}" for number, address in clients.items()])
    return "\n".join(
        [
            f"Nothing was dropped. The dest has clients that are no brokers, and that may read any znode: {named}.",
            *_kept(found),
            "Take what they need out of this list, and run again with it:",
            f"  -e {shlex.quote(variable)}",
            "To drop nothing, set zk_migration_cleanup_paths=none.",
        ]
    )


def _kept(pruning: Pruning) -> list[str]:
    return [f"Kept {root}: {reason}." for root, reason in pruning.kept.items()]


def describe(pruning: Pruning, chroot: str, source: str, *, check_mode: bool) -> list[str]:
    verb = "Would drop" if check_mode else "Dropped"
    lines = [f"{verb} {root} ({count} znodes)." for root, count in pruning.dropped.items()]
    lines += _kept(pruning)
    if not chroot:
        lines.append("With no chroot, only the znodes named in zk_migration_cleanup_paths are dropped.")
    # Never without -server: pasted on a dest, it would delete the live cluster's topics.
    removals = (["zkCli.sh", "-server", source, "deleteall", f"{chroot}/{part}"] for part in STALE_PARTS)
    return [
        *lines,
        f"The source's owner can remove Kafka's stale data and secrets. {chroot}/brokers/ids must stay, as the seal:",
        *(f"  {shlex.join(command)}" for command in removals),
        "On ZooKeeper 3.4 that command is rmr.",
    ]


def remaining_copies(dest: Dest) -> list[str]:
    """Where the other tenants' data still lies on this host, and how to be rid of it."""
    ours = [
        path
        for directory in dest.data_directories
        for path in directory.parent.iterdir()
        if re.fullmatch(re.escape(directory.name) + _OUR_COPY, path.name)
    ]
    directories = " and ".join(map(str, dest.store.directories))
    backups = [*sorted(ours), *dest.journal.directory.glob("before-cutover")]
    return [
        f"On {socket.gethostname()}, old snapshots and logs in {directories} still hold it. "
        "Once three snapshots are newer than this run, `zkCleanup.sh -n 3` or autopurge removes them.",
        *(f"  So does our copy. When you no longer need it: rm -r {shlex.quote(str(path))}" for path in backups),
    ]
