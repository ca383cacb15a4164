"""What a dest can tell of itself."""

from __future__ import annotations

import socket
from typing import Mapping, Sequence

from .._core.endpoints import ConnectString, Endpoint
from .._core.errors import MigrationError
from .._core.facts import Facts
from .._cutover import firewall, order, settlement
from .._cutover.attempt import Attempt
from .._cutover.timing import ELECTION_SECONDS
from .._dest import in_use, setup, zoo_cfg
from .._dest.config import DestConfig, is_observer_form
from .._dest.server import Dest
from .._host import agents, network
from .._host.layouts import Overrides
from .._host.processes import require_root
from .._host.waiting import poll
from .._rehearsal.facts import RehearsalFacts
from .._run.request import PREPARING_TAGS
from .._run.settings import Settings
from .._zookeeper.ensemble import DEFAULT_ELECTION_PORT, DEFAULT_QUORUM_PORT
from .._zookeeper.subtree import Subtree
from . import log_findings
from .fitness import Fitness


class DestFacts(Facts):
    def __init__(self, overrides: Overrides, name: str, settings: Settings, tags: set[str], check_mode: bool) -> None:
        require_root()
        dest = Dest(overrides)
        dest.refuse_if_unseen()
        config, attempt, process = DestConfig(dest), Attempt(dest), dest.install.process()
        values, own = config.current.values, dest.own_line
        self.address = settings.dest_address or _own_address([name, settings.ansible_host], values)
        self.myid = dest.myid()
        self.endpoint = Endpoint(self.address, dest.listens_on.port)
        self.quorum_port = own.server["quorum_port"] if own else DEFAULT_QUORUM_PORT
        self.election_port = own.server["election_port"] if own else DEFAULT_ELECTION_PORT
        self.session_limits = zoo_cfg.session_limits(config.original().values)  # the user's own
        self.running = process is not None
        self.logs_transactions = setup.option(values, process, "observer.syncEnabled").lower() in ("", "true")
        self.agents = agents.active()

        # What we have done to it.
        self.is_backed_up = bool(config.backup)
        self.joined: zoo_cfg.Joined | None = config.last("configured").get("joined")
        self.timed_restart = config.last("timed")  # with its seconds, and the tree's nodes then
        self.attempt = attempt.facts() if attempt.is_known_here else None
        self.rehearsal = RehearsalFacts(dest, config) if config.last("rehearsing") else None
        self.cleaned = bool(cleaned := dest.journal.last("cleaned"))
        self.keeps_fence: bool = cleaned.get("keeps_fence", False)  # after the cleanup
        is_promoted = self.attempt is not None and self.attempt["outcome"] == settlement.PROMOTED
        is_rehearsing = self.rehearsal is not None and self.rehearsal.is_open
        is_observing = self.joined is not None and not is_rehearsing and is_observer_form(config.current, self.myid)
        self.settings: zoo_cfg.Edits = config.last("armed" if is_promoted else "configured").get("settings", {})
        self.drift = zoo_cfg.drift(self.settings, values) if self.settings else []
        if self.settings and self.joined and self.myid != self.joined["observing"]["server"]["id"]:
            self.drift.append("myid")
        self.starts_on_boot = dest.install.service.starts_on_boot() if is_observing else None
        wanted = config.observer_settings(self.joined["observing"]) if self.joined and is_observing else values
        # Settings that it needs, and did not get when it joined.
        self.outdated = [key for key in zoo_cfg.drift(wanted, values) if key not in zoo_cfg.CAN_WAIT]

        is_preparing = tags & PREPARING_TAGS and not is_promoted
        self.fitness = Fitness(dest, self.address, has_joined=bool(self.joined)) if is_preparing else None
        has_firewall = not (self.fitness and self.fitness.firewall_problem)
        self.fenced = has_firewall and firewall.fenced_addresses() is not None

        # Its server, and its data.
        is_open = is_rehearsing or (self.attempt is not None and not self.attempt["finished"])
        should_serve = process and is_observing and not is_open and not settings.source_is_lost
        self.serving = poll(dest.serving, ELECTION_SECONDS if should_serve else 0, 0.25)
        self.mode = self.serving["mode"] if self.serving else None
        # Data of any other kind has a history of its own, whose zxids mean nothing here.
        is_ours = is_promoted or is_observing or (self.joined and self.mode == "observer")
        self.in_use = None if is_ours or is_open else in_use.reason(dest)  # why its data must stay where it is
        self.accepted_epoch = dest.store.accepted_epoch()
        self.snapshot_bytes, self.replay_bytes = dest.store.sizes_to_load()
        self.logs = log_findings.LogFindings()
        if is_ours:
            self.logs = log_findings.update(dest, is_promoted=is_promoted, check_mode=check_mode)
        self.write_ages: list[float] = []  # of the newest writes to Kafka's subtree
        if "phase3" in tags and is_observing and not self.logs.problem and self.joined and self.joined["topology"]:
            kafka = Subtree.of_kafka(ConnectString.parse(self.joined["topology"]["source_connect"]).chroot)
            self.write_ages = dest.store.write_ages(kafka, order.HORIZON_SECONDS, order.MOST_WRITES)


def _own_address(names: Sequence[str], config: Mapping[str, str]) -> str:
    for name in filter(None, (*names, socket.gethostname())):
        if network.is_reachable_at(name) or (zoo_cfg.listens_everywhere(config) and network.is_loopback_alias(name)):
            return name
    raise MigrationError(
        "Neither its name in the inventory nor its host name resolves here to an address of its own, "
        "loopback aside. Set zk_migration_dest_address to the one that the other hosts reach."
    )
