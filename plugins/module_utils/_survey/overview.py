"""Where the migration stands, as data for the status screen, for monitoring and for the report."""

from __future__ import annotations

import time
from typing import Any

from .._core.zxid import epoch_of
from .._cutover.plan import standby_of
from . import checks
from .findings import RESTORE
from .situation import Situation

FORMAT = 1


def overview(situation: Situation, *, is_verified: bool) -> dict[str, Any]:
    hosts, found = situation.hosts, checks.findings(situation)
    on_dest = sum(map(situation.is_from_dest, situation.sessions.values()))
    counts = {"on_source": len(situation.sessions) - on_dest, "on_dest": on_dest}
    return {
        "format": FORMAT,
        "time": time.time(),
        "next": "cleanup" if is_verified and situation.next_tag == "verify" else situation.next_tag,
        # What stands only in the way of a rollback harms nobody.
        "healthy": not any(set(finding.blocks) - {RESTORE} for finding in found),
        "rollback": _rollback(situation),
        "chroot": hosts.chroot,
        "source": _source(situation),
        "dests": {**{name: _dest(situation, name) for name in hosts.dests}, **dict.fromkeys(hosts.unread_dests)},
        "brokers": counts if situation.cluster.kafka else None,
        "rehearsal": hosts.rehearsal and {"time": hosts.rehearsal.time, **hosts.rehearsal.verdict},
        "cutover": _cutover(situation),
        "findings": [{"where": each.where, "text": each.text, "blocking": bool(each.blocks)} for each in found],
    }


def _source(situation: Situation) -> dict[str, Any] | None:
    source, hosts = situation.cluster.source, situation.hosts
    if not source:
        return None
    servers = {
        str(endpoint): answer and {"mode": answer["mode"], "version": answer["version"]}
        for endpoint, answer in source.serving.items()
    }
    writers = len(situation.source_writers) if hosts.has_begun and not hosts.is_promoted else None
    return {"servers": servers, "sealed": source.sealed, "other_writers": writers}


def _dest(situation: Situation, name: str) -> dict[str, Any]:
    hosts, source = situation.hosts, situation.cluster.source
    dest = hosts.dests[name]
    seen, lag = situation.cluster.dests_serving.get(dest.endpoint), None
    # Across epochs, zxids do not count transactions.
    if source and seen and seen["mode"] == "observer" and epoch_of(seen["zxid"]) >= epoch_of(source.zxid):
        lag = max(0, source.zxid - seen["zxid"])
    return {
        "mode": dest.mode or ("not serving" if dest.running else "stopped"),
        "id": dest.joined["observing"]["server"]["id"] if dest.joined else None,
        "lag": lag,
        "fenced": dest.fenced,
    }


def _cutover(situation: Situation) -> dict[str, Any] | None:
    hosts = situation.hosts
    if not hosts.latest_attempt or not hosts.has_begun:
        return None
    number, plan = hosts.latest_attempt["attempt"], hosts.latest_attempt["plan"]
    windows = [each["seconds"] for each in hosts.attempts.values() if each["attempt"] == number and each["seconds"]]
    return {
        "attempt": number,
        "outcome": "open" if hosts.is_unsettled else hosts.outcome,
        "states": {name: attempt["state"] for name, attempt in hosts.attempts.items()},
        "standby": [server["host"] for server in standby_of(plan)] if plan else [],
        "window_seconds": min(windows, default=None),
    }


def _rollback(situation: Situation) -> str:
    hosts = situation.hosts
    if hosts.is_promoted:
        return "no longer possible"
    if hosts.is_unsettled:
        return "possible unless the open cutover proves to have gone through"
    return "possible" if hosts.has_begun else "not needed: nothing has been changed"
