"""The last step: other tenants' data leaves the dest."""

from __future__ import annotations

import shlex
import socket
from typing import Sequence

from .._client import prune
from .._client.prune import Pruning
from .._client.session import connect
from .._host import four_letters
from .._host.dest import Dest
from .._model.endpoints import Endpoint
from .._model.errors import MigrationError
from .._model.subtree import STALE_PARTS, Subtree
from .._model.zxid import opened_by


def drop_other_tenants(
    dest: Endpoint, dest_ids: Sequence[int], chroot: str, paths: Sequence[str], cut: int, *, check_mode: bool
) -> Pruning:
    prune.check_roots(paths, Subtree.of_kafka(chroot))
    answer = four_letters.srvr(dest)
    with connect([dest]) as session:
        # Through an observer, or any other server, the deletions would reach the other tenants' live data.
        if not answer or answer["mode"] not in four_letters.VOTER_MODES or opened_by(session.id) not in dest_ids:
            raise MigrationError(f"{dest} is not a voter of the promoted dest. Run --tags status.")
        roots = paths or (prune.foreign_roots(session, chroot) if chroot else [])
        return prune.prune(session, roots, cut, check_mode=check_mode)


def describe(pruning: Pruning, chroot: str, source: str, *, check_mode: bool) -> list[str]:
    verb = "Would drop" if check_mode else "Dropped"
    lines = [f"{verb} {root} ({count} znodes)." for root, count in pruning.dropped.items()]
    lines += [f"Kept {root}: it has been written on the dest since the cut." for root in pruning.kept]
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
        path for d in dest.store.directories for path in d.parent.glob(f"{d.name}.*") if ".original-" not in path.name
    ]
    directories = " and ".join(map(str, dest.store.directories))
    backups = [*sorted(ours), *dest.journal.directory.glob("before-cutover")]
    return [
        f"On {socket.gethostname()}, old snapshots and logs in {directories} still hold it. "
        "Once three snapshots are newer than this run, `zkCleanup.sh -n 3` or autopurge removes them.",
        *(f"  So does our copy. When you no longer need it: rm -r {shlex.quote(str(path))}" for path in backups),
    ]
