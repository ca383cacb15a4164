"""What a dest or a broker can tell of itself."""

from __future__ import annotations

import os
import socket
from typing import Any, Mapping, Sequence

from .._guard.attempt import Attempt
from .._host import agents, firewall, network
from .._host.broker import Broker
from .._host.dest import Dest
from .._host.dest_config import DestConfig
from .._host.install import KAFKA, ZOOKEEPER, Install
from .._model import fence, settlement, zoo_cfg
from .._model.endpoints import CONNECT, ConnectString
from .._model.ensemble import DEFAULT_ELECTION_PORT, DEFAULT_QUORUM_PORT
from .._model.errors import MigrationError
from .._model.facts import BrokerFacts, DestFacts, Restart, Route, SourceWriter
from .._model.subtree import Subtree
from .._model.zxid import to_hex
from .restart import is_interrupted


def survey(
    names: Sequence[str],
    dest: Mapping[str, Any] | None,
    broker: Mapping[str, Any] | None,
    *,
    with_writers: bool,
) -> dict[str, Any]:
    """Survey each role that has options. A host can have both."""
    report: dict[str, Any] = {"name": names[0], "problems": {}}
    for role, options in (("dest", dest), ("broker", broker)):
        if not options:
            continue
        try:
            if os.geteuid() != 0:
                raise MigrationError("This needs root. Add --become, or set ansible_become.")
            report[role] = _survey_dest(options, names, with_writers) if role == "dest" else _survey_broker(options)
        except (MigrationError, OSError) as error:
            report["problems"][role] = str(error)
    return report


def _survey_dest(options: Mapping[str, Any], names: Sequence[str], with_writers: bool) -> DestFacts:
    dest = Dest(Install.discover(ZOOKEEPER, options))
    config, attempt, process = DestConfig(dest), Attempt(dest), dest.install.process()
    standing = attempt.facts() if attempt.is_known_here else None
    is_promoted = standing is not None and standing["outcome"] == settlement.PROMOTED
    configured, timed = config.last("configured"), config.last("timed")
    written = (config.last("armed") if is_promoted else configured) or {}
    route = configured["joined"]["route"] if configured else None
    settings, own = config.current.values, dest.own_line
    sync_flag = process and process.system_property("zookeeper.observer.syncEnabled")
    return DestFacts(
        address=options.get("address") or _own_address(names),
        myid=dest.myid(),
        client_port=dest.listens_on.port,
        quorum_port=own.server["quorum_port"] if own else DEFAULT_QUORUM_PORT,
        election_port=own.server["election_port"] if own else DEFAULT_ELECTION_PORT,
        data_dir=str(dest.data_dir),
        data_log_dir=str(dest.data_log_dir),
        session_limits=list(zoo_cfg.session_limits(config.original().values)),
        running=process is not None,
        serving=dest.serving(),
        accepted_epoch=dest.store.accepted_epoch(),
        logs_transactions=settings.get("observer.syncEnabled", sync_flag or "true").lower() == "true",
        adopted=config.adoption is not None,
        joined=configured["joined"] if configured else None,
        settings=written.get("settings", {}),
        drift=_drift(dest, written.get("settings"), configured and configured["joined"]["observing"]["server"]["id"]),
        restart=Restart(seconds=timed["seconds"], nodes=timed["nodes"]) if timed else None,
        fenced=firewall.has(fence.FENCE),
        cleaned=dest.journal.last("cleaned") is not None,
        attempt=standing,
        writers=_source_writers(dest, route) if route and with_writers and not is_promoted else [],
        agents=agents.active(),
    )


def _survey_broker(options: Mapping[str, Any]) -> BrokerFacts:
    install = Install.discover(KAFKA, options)
    broker = Broker(install)
    if CONNECT not in broker.settings:
        raise MigrationError(f"{install.config} has no {CONNECT}. Is this a broker that uses ZooKeeper?")
    try:
        connect = ConnectString.parse(broker.settings[CONNECT])
    except MigrationError as error:
        raise MigrationError(f"{CONNECT} in {install.config}: {error}") from None
    edit = install.journal.last("edited", "reverted") or {}
    return BrokerFacts(
        id=broker.id,
        config=str(install.config),
        connect=str(connect),
        connect_is_overridden=CONNECT in broker.overrides,
        journalled_connect=edit.get("settings", {}).get(CONNECT) if edit.get("event") == "edited" else None,
        interrupted=is_interrupted(install.journal),
        cluster_id=broker.cluster_id,
        session_timeout_ms=broker.session_timeout_ms,
        agents=agents.active(),
    )


def _own_address(names: Sequence[str]) -> str:
    if address := network.own_name([*names, socket.gethostname()]):
        return address
    raise MigrationError(
        "Neither its name in the inventory nor its host name resolves here to an address of its own, "
        "loopback aside. Set zk_migration_dest_address to the one that the other hosts reach."
    )


def _drift(dest: Dest, written: zoo_cfg.Settings | None, own_id: object) -> list[str]:
    if written is None:
        return []
    return zoo_cfg.drift(written, dest.config().values) + ["myid"] * (dest.myid() != own_id)


def _source_writers(dest: Dest, route: Route) -> list[SourceWriter]:
    subtree = Subtree.of_kafka(ConnectString.parse(route["source_connect"]).chroot)
    return [
        SourceWriter(session=to_hex(w.session), last_zxid=w.last_zxid, last_path=w.last_path, closed=w.closed)
        for w in dest.store.sessions_writing(subtree, ignore_servers=list(route["dest_ids"].values()))
    ]
