"""What a dest or a broker can tell of itself."""

from __future__ import annotations

import os
import socket
from dataclasses import dataclass
from typing import Any, Mapping, Sequence

from .._guard.attempt import Attempt
from .._host import agents, firewall, in_use, network, setup
from .._host.broker import Broker
from .._host.dest import Dest
from .._host.dest_config import DestConfig, is_observer_form
from .._host.install import KAFKA, ZOOKEEPER, Install
from .._host.journal import DEFAULT_STATE_DIR, Journal, has_open_cutover
from .._host.waiting import poll
from .._model import history, settlement, zoo_cfg
from .._model.endpoints import AUTHORIZER_URL, CONNECT, ConnectString
from .._model.ensemble import DEFAULT_ELECTION_PORT, DEFAULT_QUORUM_PORT
from .._model.errors import MigrationError
from .._model.facts import BrokerFacts, DestFacts, OtherSetting, Restart
from .._model.timing import ELECTION_SECONDS
from . import fitness, log_findings
from .restart import is_interrupted
from .restart_config import connect_edits
from .restart_report import started_with


@dataclass(frozen=True)
class Extras:
    """What only some runs need."""

    fitness: bool
    history: bool
    connections_to: Sequence[int]
    check_mode: bool


def survey(role: str, names: Sequence[str], options: Mapping[str, Any], extras: Extras) -> dict[str, Any]:
    """A host's `facts` in this role, or the `problem` that keeps it from giving them."""
    try:
        if role == "source":
            return {"facts": fitness.of_source()}
        if os.geteuid() != 0:
            raise MigrationError("This needs root. Add --become, or set ansible_become.")
        options = {"state_dir": DEFAULT_STATE_DIR, **options}
        told = history.told(Journal(options["state_dir"], role).events() if extras.history else [])
        if role == "broker":
            return {"facts": _survey_broker(options, extras), "history": told}
        facts = _survey_dest(options, names, extras)
        link = {"host": facts["address"], "port": facts["client_port"], "listens": facts["serving"] is not None}
        return {"facts": facts, "history": told, "link": link}
    except (MigrationError, OSError) as error:
        return {"problem": str(error)}


def _survey_dest(options: Mapping[str, Any], names: Sequence[str], extras: Extras) -> DestFacts:
    dest = Dest(Install.discover(ZOOKEEPER, options))
    dest.refuse_if_unseen()
    config, attempt, process = DestConfig(dest), Attempt(dest), dest.install.process()
    standing = attempt.facts() if attempt.is_known_here else None
    is_promoted = standing is not None and standing["outcome"] == settlement.PROMOTED
    configured, timed = config.last("configured"), config.last("timed")
    written = (config.last("armed") if is_promoted else configured) or {}
    route = configured["joined"]["route"] if configured else None
    settings, own = config.current.values, dest.own_line
    address = options.get("address") or _own_address(names, zoo_cfg.listens_everywhere(settings))
    checked = (
        fitness.of_dest(dest, address, has_joined=configured is not None)
        if extras.fitness and not is_promoted
        else None
    )
    is_open = has_open_cutover(config.events)
    is_observing = configured is not None and is_observer_form(config.current, dest.myid())
    if process and is_observing and not is_open:
        poll(dest.serving, ELECTION_SECONDS, 0.25)
    serving, logs = dest.serving(), log_findings.none()
    # Data of any other kind has a history of its own, whose zxids mean nothing here.
    is_ours = is_promoted or is_observing or (configured and serving and serving["mode"] == "observer")
    if route and config.adoption and is_ours:
        adopted_at = config.adoption["time"]
        logs = log_findings.update(dest, route, adopted_at, is_promoted=is_promoted, check_mode=extras.check_mode)
    snapshot_bytes, replay_bytes = dest.store.sizes_to_load()
    return DestFacts(
        address=address,
        myid=dest.myid(),
        client_port=dest.listens_on.port,
        quorum_port=own.server["quorum_port"] if own else DEFAULT_QUORUM_PORT,
        election_port=own.server["election_port"] if own else DEFAULT_ELECTION_PORT,
        data_dir=str(dest.data_dir),
        data_log_dir=str(dest.data_log_dir),
        session_limits=list(zoo_cfg.session_limits(config.original().values)),
        running=process is not None,
        serving=serving,
        accepted_epoch=dest.store.accepted_epoch(),
        logs_transactions=setup.option(settings, process, "observer.syncEnabled").lower() in ("", "true"),
        adopted=config.adoption is not None,
        in_use=None if is_ours or is_open else in_use.reason(dest),
        joined=configured["joined"] if configured else None,
        settings=written.get("settings", {}),
        drift=_drift(dest, written.get("settings"), configured and configured["joined"]["observing"]["server"]["id"]),
        starts_on_boot=dest.install.service.starts_on_boot() if is_observing else None,
        outdated=_outdated(config) if is_observing else [],
        restart=Restart(seconds=timed["seconds"], nodes=timed["nodes"]) if timed else None,
        fenced=not (checked and checked["firewall_problem"]) and bool(firewall.fenced_addresses()),
        cleaned=dest.journal.last("cleaned") is not None,
        attempt=standing,
        replay_bytes=replay_bytes,
        snapshot_bytes=snapshot_bytes,
        logs=logs,
        agents=agents.active(),
        fitness=checked,
    )


def _survey_broker(options: Mapping[str, Any], extras: Extras) -> BrokerFacts:
    install = Install.discover(KAFKA, options)
    broker = Broker(install)
    if CONNECT not in broker.settings:
        raise MigrationError(f"{install.config} has no {CONNECT}. Is this a broker that uses ZooKeeper?")
    for key, text in {**broker.connect_strings, CONNECT: broker.settings[CONNECT]}.items():
        try:
            ConnectString.parse(text)
        except MigrationError as error:
            raise MigrationError(f"{key} in {install.config}: {error}") from None
    connect = ConnectString.parse(broker.settings[CONNECT])
    broker.refuse_if_unseen()
    edit, others = install.journal.last("edited", "reverted") or {}, broker.other_connect_strings()
    resolved = {key: network.addresses_of(other.endpoints) for key, other in others.items()}
    connections = broker.process.connections(extras.connections_to) if broker.process and extras.connections_to else []
    return BrokerFacts(
        id=broker.id,
        config=str(install.config),
        connect=str(connect),
        addresses=network.addresses_of(connect.endpoints),
        other_settings={
            key: OtherSetting(connect=str(others[key]), addresses=found)
            for key, found in resolved.items()
            if found or key == AUTHORIZER_URL
        },
        overridden=sorted(broker.overrides.keys() & {CONNECT, *others}),
        started_with=started_with(broker, install.journal),
        edits=connect_edits(install.journal),
        min_isr=broker.min_isr,
        connections=[str(endpoint) for endpoint in connections],
        journalled_connect=edit.get("settings", {}).get(CONNECT) if edit.get("event") == "edited" else None,
        interrupted=is_interrupted(install.journal),
        cluster_id=broker.cluster_id,
        session_timeout_ms=broker.session_timeout_ms,
        uses_tls=broker.uses_tls,
        agents=agents.active(),
    )


def _own_address(names: Sequence[str], listens_everywhere: bool) -> str:
    for name in (*names, socket.gethostname()):
        if network.is_reachable_at(name) or (listens_everywhere and network.is_loopback_alias(name)):
            return name
    raise MigrationError(
        "Neither its name in the inventory nor its host name resolves here to an address of its own, "
        "loopback aside. Set zk_migration_dest_address to the one that the other hosts reach."
    )


def _drift(dest: Dest, written: zoo_cfg.Settings | None, own_id: object) -> list[str]:
    if written is None:
        return []
    return zoo_cfg.drift(written, dest.config().values) + ["myid"] * (dest.myid() != own_id)


def _outdated(config: DestConfig) -> list[str]:
    configured = config.last("configured")
    wanted = config.observer_settings(configured["joined"]["observing"]) if configured else {}
    return [key for key in zoo_cfg.drift(wanted, config.current.values) if key not in zoo_cfg.CAN_WAIT]
