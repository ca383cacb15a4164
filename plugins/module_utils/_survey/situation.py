"""Where the migration stands, and what is left to do."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from .._core.zxid import opened_by
from .._cutover import timing
from .._dest.zoo_cfg import Joined, Observing, Topology
from .._zookeeper.ensemble import Ensembles, Server, choose_ids, serving
from .brokers import BrokerSettings
from .hosts import Hosts

if TYPE_CHECKING:
    from .._zookeeper.txnlog.writers import Writer
    from .ask_zookeeper import ClusterFacts
    from .source import SourceFacts

# A timed restart stands until the tree has doubled, and grown by enough for that to show.
_NOTICEABLE_NODES = 20000
# Less log than this, or than half a snapshot, adds little to a start.
_NOTICEABLE_LOG_BYTES = 8 << 20
# Only a broker writes these. Before 3.6, the end of its session does not name the registration that went with it.
_BROKERS_OWN = re.compile(
    r"/(brokers/ids/\d+|brokers/topics/[^/]+/partitions.*|controller(_epoch)?|isr_change_notification/.*"
    r"|latest_producer_id_block|log_dir_event_notification/.*|feature)"
)


@dataclass
class Situation:
    hosts: Hosts
    cluster: ClusterFacts

    def __post_init__(self) -> None:
        hosts, source, kafka = self.hosts, self.cluster.source, self.cluster.kafka
        dests, answers = hosts.dests.values(), source.serving if source else {}
        self.ensembles = Ensembles(serving(answers), hosts.dest_endpoints, hosts.dest_ids, hosts.chroot)
        self.source_answers = list(filter(None, answers.values()))
        self.is_sealed = bool(source and source.sealed)
        self.is_without_source = self.cluster.is_source_down and hosts.may_lack_source
        self.keeps_fence = self.is_without_source or (hosts.keeps_fence and hosts.settings.seal and not self.is_sealed)

        # Each registered broker's session, by its id.
        self.sessions = {int(n): owner for n, (_, owner) in kafka.registrations["brokers"].items()} if kafka else {}
        settings = self.broker_settings = BrokerSettings(hosts, source)
        # Those that are down and excused are left alone.
        active = [b for b in hosts.brokers if self.session_of(b) or not hosts.is_excused(b)]
        self.brokers_to_move = [b for b in active if settings.why_not_moved(b) or not self.has_session_from_dest(b)]
        on_dest = [b for b in active if settings.may_know_a_dest(b) or self.has_session_from_dest(b)]
        self.brokers_to_return = on_dest if hosts.topology else []

        # An observer's restart with a tree of about today's size.
        nodes = max((dest.serving["nodes"] for dest in dests if dest.serving), default=0)
        timed = [dest.timed_restart for dest in dests if dest.timed_restart]
        restart = max((t["seconds"] for t in timed if nodes <= 2 * t["nodes"] + _NOTICEABLE_NODES), default=None)
        self.restart_seconds: float | None = restart
        # The shortest session that a broker would be granted by the dests' own settings, and that one really has.
        limits, asked = [dest.session_limits for dest in dests], {b.session_timeout_ms for b in hosts.brokers.values()}
        allowed = (min(max(each, low), high) for each in filter(None, asked) for low, high in limits)
        self.shortest_session_ms = min(allowed, default=None)
        connections = filter(None, map(self.cluster.dest_sessions.get, self.sessions.values()))
        self.granted_session_ms = granted = min((each["timeout_ms"] for each in connections), default=0)
        self.undo_timer = timing.undo_timer(granted, restart) if granted and restart else None

    @cached_property
    def joins(self) -> dict[str, Joined]:
        """What each dest should be. Empty while the source or the cluster cannot be read."""
        source, kafka, hosts = self.cluster.source, self.cluster.kafka, self.hosts
        if not source or not kafka or hosts.is_promoted:
            return {}
        journalled = hosts.topology["dest_ids"] if hosts.topology else {}
        kept = {name: journalled.get(name) for name in (*hosts.dests, *hosts.unread_dests)}
        ids = choose_ids(kept, source.ids, kafka.cluster_id)
        topology = Topology(
            source_connect=str(hosts.source_connect),
            source_endpoints=list(map(str, source.endpoints)),
            dest_connect=str(hosts.dest_connect),
            dest_ids=ids,
        )
        return {n: Joined(topology=topology, observing=self._observing(n, ids[n], source)) for n in hosts.dests}

    def _observing(self, name: str, own_id: int, source: SourceFacts) -> Observing:
        dest = self.hosts.dests[name]
        return Observing(
            server=Server(id=own_id, host=dest.address, quorum_port=dest.quorum_port, election_port=dest.election_port),
            source_servers=source.voters,
            source_groups=source.groups,
            source_version=source.version,
            session_timeout_ms=self.lengthened_session_ms,
        )

    @cached_property
    def dests_to_join(self) -> dict[str, str]:
        """With the reason for each."""
        return {name: reason for name in sorted(self.joins) if (reason := self._reason_to_join(name))}

    def has_long_log(self, name: str) -> bool:
        """Whether its restart, in the window or in an undo, would be slowed by the log that it replays."""
        dest = self.hosts.dests[name]
        return dest.replay_bytes > max(_NOTICEABLE_LOG_BYTES, dest.snapshot_bytes // 2)

    @property
    def dest_to_measure(self) -> str | None:
        """The one whose restart is to be timed, if none has been with a tree of this size."""
        return max(self.joins, default=None) if self.restart_seconds is None else None

    @cached_property
    def lengthened_session_ms(self) -> int | None:
        """The session timeout that the dests must impose for the undo to fit, if any."""
        if self.restart_seconds is None:
            return None
        if self.shortest_session_ms is None:
            joined = (dest.joined for dest in self.hosts.dests.values())
            return next((each["observing"]["session_timeout_ms"] for each in joined if each), None)
        needed = timing.needed_session_timeout_ms(self.restart_seconds)
        return needed if self.shortest_session_ms < needed <= self.hosts.settings.max_session_timeout_ms else None

    @property
    def dest_servers(self) -> list[Server]:
        return sorted((joined["observing"]["server"] for joined in self.joins.values()), key=lambda each: each["id"])

    @property
    def is_rehearsal_due(self) -> bool:
        """Until a broker has moved, one must have passed with these dests and today's configs."""
        rehearsals = [dest.rehearsal for dest in self.hosts.dests.values()]
        has_passed = all(each and each.stands and each.dest_servers == self.dest_servers for each in rehearsals)
        return not (has_passed or self.brokers_to_return or self.hosts.is_promoted)

    def is_from_dest(self, session: int) -> bool:
        return opened_by(session) in self.hosts.dest_ids

    def is_member(self, dest: str) -> bool:
        """Whether a host with no journal, as one rebuilt since the promotion, votes under its old id."""
        topology, is_voter = self.hosts.topology, self.hosts.dests[dest].mode in ("leader", "follower")
        return is_voter and topology is not None and self.hosts.dests[dest].myid == topology["dest_ids"].get(dest)

    def session_of(self, broker: str) -> int | None:
        broker_id = self.hosts.brokers[broker].id
        return None if broker_id is None else self.sessions.get(broker_id)

    def has_session_from_dest(self, broker: str) -> bool:
        session = self.session_of(broker)
        return session is not None and self.is_from_dest(session)

    @cached_property
    def source_writers(self) -> list[Writer]:
        """Other clients that the dests' logs show writing to the subtree through the source."""
        merged: dict[int, Writer] = {}
        for writer in (writer for dest in self.hosts.dests.values() for writer in dest.logs.writers):
            seen = merged.get(writer.session, writer)
            newer = max(seen, writer, key=lambda each: each.last_zxid)
            merged[writer.session] = replace(newer, closed=seen.closed or writer.closed)
        brokers = set(self.sessions.values())
        return [
            writer
            for writer in merged.values()
            if writer.session not in brokers
            and not (writer.closed and _BROKERS_OWN.fullmatch(writer.last_path, len(self.hosts.chroot)))
        ]

    @property
    def next_tag(self) -> str | None:
        hosts = self.hosts
        if hosts.is_promoted:
            return self._tag_after_promotion()
        has_moved_all = not any(map(self.broker_settings.why_not_moved, hosts.brokers))
        if hosts.is_unsettled or self.is_without_source or (self.cluster.is_source_down and has_moved_all):
            return "phase3"
        if not hosts.has_begun or self.dests_to_join or self.restart_seconds is None:
            return "phase1"
        is_interrupted = any(broker.is_interrupted for broker in hosts.brokers.values())
        return "phase2" if self.brokers_to_move or is_interrupted else "phase3"

    def _tag_after_promotion(self) -> str | None:
        hosts, dests = self.hosts, self.hosts.dests.values()
        # Once all is done, the source may be retired.
        is_seal_moot = (
            not hosts.settings.seal or self.is_without_source or (hosts.is_cleaned and not self.cluster.source)
        )
        is_whole = all(d.fenced and (not d.attempt or d.attempt["finished"]) for d in dests) or not hosts.needs_fence
        if not (is_whole and (self.is_sealed or is_seal_moot)):
            return "phase3"
        if not hosts.is_cleaned:
            return "verify"
        return None if all(map(self.is_cleaned, hosts.dests)) else "cleanup"

    def is_cleaned(self, name: str) -> bool:
        dest = self.hosts.dests[name]
        return dest.cleaned and dest.keeps_fence == self.keeps_fence and (self.keeps_fence or not dest.fenced)

    def _reason_to_join(self, name: str) -> str | None:
        dest, wanted = self.hosts.dests[name], self.joins[name]
        if not dest.joined:
            return "It has not joined the source."
        if dest.drift:
            return f"Something else changed {', '.join(dest.drift)} in its config."
        if dest.mode != "observer":
            return "ZooKeeper runs, but not as a serving observer." if dest.running else "ZooKeeper is stopped."
        now, then = wanted["observing"], dest.joined["observing"]
        if any(now.get(key) != then.get(key) for key in ("source_servers", "source_groups", "source_version")):
            return "The source has been reconfigured since it joined."
        if now["session_timeout_ms"] != then["session_timeout_ms"]:
            return "Its session timeouts do not suit the undo."
        if dest.outdated:
            return f"It needs new values of {', '.join(dest.outdated)}."
        if dest.starts_on_boot is False:
            return "ZooKeeper does not start on boot."
        topologies = [{**(each["topology"] or {}), "source_endpoints": None} for each in (wanted, dest.joined)]
        is_same = now["server"] == then["server"] and topologies[0] == topologies[1]
        return None if is_same else "The dest hosts have changed since it joined."
