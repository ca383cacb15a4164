"""The last step: other tenants' data leaves the dest."""

from __future__ import annotations

import json
import shlex
import socket
from typing import Mapping

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError, some_of
from .._core.zxid import opened_by, to_hex
from .._cutover import firewall
from .._cutover.fence import FENCE
from .._dest.server import Dest
from .._host import network
from .._host.waiting import poll
from .._kafka.metadata import Metadata
from .._survey.hosts import Hosts
from .._survey.situation import Situation
from .._zookeeper import bulk, four_letters
from .._zookeeper.session import Session, connect
from .._zookeeper.subtree import STALE_PARTS, Subtree
from . import prune

# An empty list has always meant the default.
_NOTHING = "none"
# Another run's probe is gone within this. A client stays.
_PROBE_SECONDS = 3


def drop_other_tenants(dest: Dest, situation: Situation, pruning: prune.Pruning, *, check_mode: bool) -> prune.Pruning:
    hosts, paths = situation.hosts, situation.hosts.settings.cleanup_paths
    if paths == [_NOTHING]:
        return pruning
    prune.check_roots(paths, Subtree.of_kafka(hosts.chroot))
    is_voter = dest.mode() in four_letters.VOTER_MODES
    with connect([dest.local_endpoint], rest=prune.REST) as session:
        # Through an observer, or any other server, the deletions would reach the other tenants' live data.
        if not is_voter or opened_by(session.id) not in hosts.dest_ids:
            raise MigrationError(f"{dest.local_endpoint} is not a voter of the promoted dest. Run --tags status.")
        bulk.try_out(session)
        use = pruning.use = pruning.use or _begin(session, hosts, pruning)
        prune.take_steps(session, use, pruning, deletes=not check_mode and (bool(paths) or not use.connected))
    if use.connected and not paths and pruning.dropped:
        raise MigrationError(_refusal(use.connected, pruning))
    return pruning


def _begin(session: Session, hosts: Hosts, pruning: prune.Pruning) -> prune.Use:
    roots = hosts.settings.cleanup_paths or (prune.foreign_roots(session, hosts.chroot) if hosts.chroot else [])
    pruning.unread = list(dict.fromkeys(roots))[::-1]
    written = sorted({path for each in hosts.dests.values() for path in each.logs.written_via_dest})
    return prune.Use(hosts.cut, hosts.dest_ids, _other_clients(session, hosts) if roots else {}, written)


def _other_clients(session: Session, hosts: Hosts) -> dict[int, str]:
    """The address of each session on the dest that is neither a broker's nor ours."""
    known = {session.id, *(each.session for each in Metadata(session, hosts.chroot).registrations().values())}

    def look() -> dict[int, str]:
        found = {}
        for dest in hosts.dest_endpoints:
            if (connected := four_letters.cons(dest)) is None:
                raise MigrationError(f"{dest} does not say who its clients are. Allow cons in 4lw.commands.whitelist.")
            for number, each in connected.items():
                # A broker's authorizer has a session of its own.
                end = Endpoint(network.canonical(each["address"]), each["port"])
                if number not in known and not any(end in broker.connections for broker in hosts.brokers.values()):
                    found[number] = end.host
        return found

    first = look()
    poll(lambda: first.keys().isdisjoint(look()), _PROBE_SECONDS, 0.5)
    return {number: address for number, address in look().items() if number in first}


def _refusal(clients: Mapping[int, str], found: prune.Pruning) -> str:
    listed = json.dumps(list(found.dropped))
    # Ansible would take braces in a znode's name for a template.
    variable = f'{{"zk_migration_cleanup_paths": {"!unsafe " * ("{" in listed)}{listed}}}'
    named = some_of([f"session {to_hex(number)} from {address}" for number, address in clients.items()])
    return "\n".join(
        [
            f"Nothing was dropped. The dest has clients that are no brokers, and that may read any znode: {named}.",
            *_kept(found),
            "Take what they need out of this list, and run again with it:",
            f"  -e {shlex.quote(variable)}",
            "To drop nothing, set zk_migration_cleanup_paths=none.",
        ]
    )


def _kept(pruning: prune.Pruning) -> list[str]:
    return [f"Kept {root}: {reason}." for root, reason in pruning.kept.items()]


def describe(pruning: prune.Pruning, situation: Situation, *, check_mode: bool) -> list[str]:
    chroot, found = situation.hosts.chroot, situation.cluster.source
    source = str(next(iter(found.endpoints if found else situation.hosts.source_endpoints), "SOURCE:PORT"))
    verb = "Would drop" if check_mode else "Dropped"
    lines = [f"{verb} {root} ({count} znodes)." for root, count in pruning.dropped.items()]
    lines += _kept(pruning)
    if not chroot:
        lines.append("With no chroot, only the znodes named in zk_migration_cleanup_paths are dropped.")
    if situation.is_without_source:
        return [*lines, "The fence stays, in case the source returns."]
    # Never without -server: pasted on a dest, it would delete the live cluster's topics.
    removals = (["zkCli.sh", "-server", source, "deleteall", f"{chroot}/{part}"] for part in STALE_PARTS)
    return [
        *lines,
        f"The source's owner can remove Kafka's stale data and secrets. {chroot}/brokers/ids must stay, as the seal:",
        *(f"  {shlex.join(command)}" for command in removals),
        "On ZooKeeper 3.4 that command is rmr.",
    ]


def finish(dest: Dest, *, keeps_fence: bool, check_mode: bool) -> tuple[bool, list[str]]:
    """Journal the end, and see to the fence. Returns whether that changed anything, and `_remaining_copies`."""
    last = dest.journal.last("cleaned")
    is_news = not last or last.get("keeps_fence", False) != keeps_fence
    if is_news and not check_mode:
        dest.journal.record("cleaned", keeps_fence=keeps_fence)
    takes_down = not keeps_fence and firewall.take_down(FENCE, check_mode=check_mode)
    return takes_down or is_news, _remaining_copies(dest)


def _remaining_copies(dest: Dest) -> list[str]:
    """Where the other tenants' data still lies on this host, and how to be rid of it."""
    ours = dest.data_moved_aside("stale", "observer", "voter", "rehearsal", "holder")
    directories = " and ".join(map(str, dest.store.directories))
    backups = [*ours, *dest.journal.directory.glob("before-cutover")]
    return [
        f"On {socket.gethostname()}, old snapshots and logs in {directories} still hold it. "
        "Once three snapshots are newer than this run, `zkCleanup.sh -n 3` or autopurge removes them.",
        *(f"  So does our copy. When you no longer need it: rm -r {shlex.quote(str(path))}" for path in backups),
    ]
