"""Where the migration stands, and what is left to do."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from .. import timing
from ..ensemble import Server, choose_ids
from ..facts import ClusterFacts, Joined, Route, Serving, SourceWriter, no_cluster_facts
from ..order import Order
from ..zoo_cfg import Observing
from ..zxid import from_hex, opened_by
from .brokers import BrokerSettings
from .hosts import Hosts

# A timed restart stands until the tree has doubled, and grown by enough for that to show.
_NOTICEABLE_NODES = 20000
# Less log than this, or than half a snapshot, adds little to a start.
_NOTICEABLE_LOG_BYTES = 8 << 20
# Only a broker writes these. Before 3.6, the end of its session does not name the registration that went with it.
_BROKERS_OWN = re.compile(
    r"/(brokers/ids/\d+|brokers/topics/[^/]+/partitions.*|controller(_epoch)?|isr_change_notification/.*"
    r"|latest_producer_id_block|log_dir_event_notification/.*|feature)"
)


def unasked(hosts: Hosts) -> ClusterFacts:
    """Stands in for the answers when there was nobody to ask."""
    if hosts.brokers:
        return no_cluster_facts("The brokers already use the dest hosts. Put the new ensemble's hosts in that group.")
    return no_cluster_facts("It can be found only from a broker's host, and none could be surveyed.")


@dataclass(frozen=True)
class Situation:
    hosts: Hosts
    cluster: ClusterFacts

    @cached_property
    def joins(self) -> dict[str, Joined]:
        """What each dest should be. Empty while the source or the cluster cannot be read."""
        source, kafka, hosts = self.cluster["source"], self.cluster["kafka"], self.hosts
        if not source or not kafka or hosts.is_promoted:
            return {}
        journalled = hosts.route["dest_ids"] if hosts.route else {}
        kept = {name: journalled.get(name) for name in (*hosts.dests, *hosts.unread_dests)}
        ids = choose_ids(kept, source["ids"], kafka["cluster_id"])
        route = Route(
            source_connect=str(hosts.source_connect),
            source_endpoints=source["endpoints"],
            dest_connect=str(hosts.dest_connect),
            dest_ids=ids,
        )
        joins = {
            name: Joined(
                route=route,
                observing=Observing(
                    server=Server(
                        id=ids[name],
                        host=dest["address"],
                        quorum_port=dest["quorum_port"],
                        election_port=dest["election_port"],
                    ),
                    source_servers=source["voters"],
                    source_version=source["version"],
                    session_timeout_ms=self.lengthened_session_ms,
                ),
            )
            for name, dest in hosts.dests.items()
        }
        for joined in joins.values() if source["groups"] else ():
            joined["observing"]["source_groups"] = source["groups"]
        return joins

    @cached_property
    def settings(self) -> BrokerSettings:
        return BrokerSettings(self.hosts, self.cluster["source"])

    @cached_property
    def dests_to_join(self) -> dict[str, str]:
        """With the reason for each. Those that do not serve come first, so that service only grows."""
        names = sorted(self.joins, key=lambda name: (self.hosts.mode_of(name) == "observer", name))
        return {name: reason for name in names if (reason := self._reason_to_join(name))}

    @property
    def dests_to_refresh(self) -> list[str]:
        """Those whose restart, in the window or in an undo, would be slowed by the log that it replays."""
        dests = self.hosts.dests.items()
        return [n for n, d in dests if d["replay_bytes"] > max(_NOTICEABLE_LOG_BYTES, d["snapshot_bytes"] // 2)]

    @property
    def source_answers(self) -> list[Serving]:
        source = self.cluster["source"]
        return list(filter(None, source["serving"].values())) if source else []

    @cached_property
    def restart_seconds(self) -> float | None:
        """An observer's restart with a tree of about today's size."""
        dests = self.hosts.dests.values()
        nodes = max((dest["serving"]["nodes"] for dest in dests if dest["serving"]), default=0)
        timed = [dest["restart"] for dest in dests if dest["restart"]]
        return max((t["seconds"] for t in timed if nodes <= 2 * t["nodes"] + _NOTICEABLE_NODES), default=None)

    @cached_property
    def shortest_session_ms(self) -> int | None:
        """What a broker would be granted by the dests' own settings."""
        limits = [dest["session_limits"] for dest in self.hosts.dests.values()]
        asked = {broker["session_timeout_ms"] for broker in self.hosts.brokers.values()}
        return min((min(max(each, low), high) for each in filter(None, asked) for low, high in limits), default=None)

    @cached_property
    def lengthened_session_ms(self) -> int | None:
        """The session timeout that the dests must impose for the undo to fit, if any."""
        if self.restart_seconds is None:
            return None
        if self.shortest_session_ms is None:
            joined = (dest["joined"] for dest in self.hosts.dests.values())
            return next((each["observing"]["session_timeout_ms"] for each in joined if each), None)
        needed = timing.needed_session_timeout_ms(self.restart_seconds)
        return needed if self.shortest_session_ms < needed <= self.hosts.choices.max_session_timeout_ms else None

    @cached_property
    def sessions(self) -> dict[int, str]:
        """Each registered broker's session, by its id."""
        kafka = self.cluster["kafka"]
        return {int(n): owner for n, (_, owner) in kafka["witness"]["brokers"].items()} if kafka else {}

    def is_from_dest(self, session: str) -> bool:
        return opened_by(from_hex(session)) in self.hosts.dest_ids

    def is_member(self, dest: str) -> bool:
        """Whether a host with no journal, as one rebuilt since the promotion, votes under its old id."""
        route, is_voter = self.hosts.route, self.hosts.mode_of(dest) in ("leader", "follower")
        return is_voter and route is not None and self.hosts.dests[dest]["myid"] == route["dest_ids"].get(dest)

    def session_of(self, broker: str) -> str | None:
        broker_id = self.hosts.brokers[broker]["id"]
        return None if broker_id is None else self.sessions.get(broker_id)

    def has_session_from_dest(self, broker: str) -> bool:
        session = self.session_of(broker)
        return session is not None and self.is_from_dest(session)

    @cached_property
    def brokers_to_move(self) -> list[str]:
        return [b for b in self._active_brokers if self.settings.why_not_moved(b) or not self.has_session_from_dest(b)]

    @cached_property
    def brokers_to_return(self) -> list[str]:
        on_dest = (b for b in self._active_brokers if self.settings.may_know_a_dest(b) or self.has_session_from_dest(b))
        return list(on_dest) if self.hosts.route else []

    @cached_property
    def source_writers(self) -> list[SourceWriter]:
        """Other clients that the dests' logs show writing to the subtree through the source."""
        merged: dict[str, SourceWriter] = {}
        for writer in (writer for dest in self.hosts.dests.values() for writer in dest["logs"]["writers"]):
            seen = merged.get(writer["session"], writer)
            newer = max(seen, writer, key=lambda each: each["last_zxid"])
            merged[writer["session"]] = {**newer, "closed": seen["closed"] or writer["closed"]}
        brokers = set(self.sessions.values())
        return [
            writer
            for writer in merged.values()
            if writer["session"] not in brokers
            and not (writer["closed"] and _BROKERS_OWN.fullmatch(writer["last_path"], len(self.hosts.chroot)))
        ]

    @cached_property
    def granted_session_ms(self) -> int:
        """The shortest that a broker really has on a dest; 0 while none is there."""
        connected = self.cluster["dest_sessions"]
        return min((connected[each]["timeout_ms"] for each in self.sessions.values() if each in connected), default=0)

    @property
    def undo_timer(self) -> float | None:
        granted, restart = self.granted_session_ms, self.restart_seconds
        return timing.undo_timer(granted, restart) if granted and restart else None

    @property
    def order(self) -> Order | None:
        """For the next attempt."""
        source, kafka, latest = self.cluster["source"], self.cluster["kafka"], self.hosts.latest_attempt
        if not (source and kafka and self.joins and self.undo_timer and self.restart_seconds):
            return None
        return Order(
            attempt=latest["attempt"] + 1 if latest else 1,
            dest_servers=[joined["observing"]["server"] for joined in self.joins.values()],
            source_hosts=source["hosts"],
            source_ports=source["ports"],
            timer_seconds=round(self.undo_timer, 2),
            expiry_seconds=round(timing.expiry_seconds(self.granted_session_ms), 2),
            patience_seconds=timing.start_patience(self.restart_seconds),
            witness=kafka["witness"],
        )

    @property
    def is_sealed(self) -> bool:
        return bool(self.cluster["source"] and self.cluster["source"]["sealed"])

    @property
    def is_cleaned(self) -> bool:
        return any(dest["cleaned"] for dest in self.hosts.dests.values())

    @property
    def next_tag(self) -> str | None:
        hosts = self.hosts
        if hosts.is_promoted:
            if self.is_cleaned:
                return None if all(d["cleaned"] and not d["fenced"] for d in hosts.dests.values()) else "cleanup"
            is_whole = all(d["fenced"] and (not d["attempt"] or d["attempt"]["finished"]) for d in hosts.dests.values())
            return "verify" if is_whole and (self.is_sealed or not hosts.choices.seal) else "phase3"
        if hosts.is_unsettled:
            return "phase3"
        if not hosts.has_begun or self.dests_to_join or self.restart_seconds is None:
            return "phase1"
        is_interrupted = any(broker["interrupted"] for broker in hosts.brokers.values())
        return "phase2" if self.brokers_to_move or is_interrupted else "phase3"

    @property
    def _active_brokers(self) -> list[str]:
        """All but those that are down and excused, which are left alone."""
        return [b for b in self.hosts.brokers if self.session_of(b) or not self.hosts.is_excused(b)]

    def _reason_to_join(self, name: str) -> str | None:
        dest, wanted = self.hosts.dests[name], self.joins[name]
        if not dest["joined"]:
            return "It has not joined the source."
        if dest["drift"]:
            return f"Something else changed {', '.join(dest['drift'])} in its config."
        if self.hosts.mode_of(name) != "observer":
            return "ZooKeeper runs, but not as a serving observer." if dest["running"] else "ZooKeeper is stopped."
        now, then = wanted["observing"], dest["joined"]["observing"]
        if any(now.get(key) != then.get(key) for key in ("source_servers", "source_groups", "source_version")):
            return "The source has been reconfigured since it joined."
        if now["session_timeout_ms"] != then["session_timeout_ms"]:
            return "Its session timeouts do not suit the undo."
        if dest["outdated"]:
            return f"It needs new values of {', '.join(dest['outdated'])}."
        if dest["starts_on_boot"] is False:
            return "ZooKeeper does not start on boot."
        routes = [{**(each["route"] or {}), "source_endpoints": None} for each in (wanted, dest["joined"])]
        is_same = now["server"] == then["server"] and routes[0] == routes[1]
        return None if is_same else "The dest hosts have changed since it joined."
