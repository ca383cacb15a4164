"""Matching the inventory's hosts with the cluster's brokers, and choosing those to restart."""

from __future__ import annotations

from typing import TYPE_CHECKING, AbstractSet, Iterator, Mapping

from .._core.errors import some_of
from .types import Request

if TYPE_CHECKING:
    from .report import BrokerReport

_EXCUSE = "or name it in zk_migration_excused_brokers."


class Roster:
    """`registered` has the advertised hosts of each live broker; `holders` are the ids that have replicas."""

    def __init__(self, request: Request, registered: Mapping[int, AbstractSet[str]], holders: AbstractSet[int]) -> None:
        self._request = request
        self._names = set(request.settings.excuses.brokers)
        self.reports = {host: each for host, each in request.brokers.items() if each.id is not None}
        self.ids = {host: each.id for host, each in self.reports.items() if each.id is not None}
        self.live = set(registered)
        self._silent = {
            **request.silent,
            **{host: "it has no broker id yet" for host in request.brokers if host not in self.ids},
        }
        known = {*self.ids.values(), *(() if request.has_every_broker else self.live)}
        self._unclaimed = (self.live | holders) - known
        self.excused = request.settings.excuses.broker_ids(self.ids)
        self._excuse_silent(registered)

        self.roll = self._unfinished_roll()
        unregistered = [host for host in self.ids if self.ids[host] not in self.live]
        self.down = [host for host in unregistered if self._is_ours_to_start(host)]
        self.already_restarted = [host for host in self.ids if self._is_already_restarted(host)]
        self._dead = [host for host in unregistered if host not in self.down]
        settled = {*unregistered, *self.already_restarted}
        self.pending = [host for host in self.ids if host not in settled and self._needs_restart(host)]

    def refusals(self, cluster_id: str | None) -> Iterator[str]:
        for host, reason in self._silent.items():
            if host not in self._names:
                yield f"{host} cannot be inspected ({reason.rstrip('.')}). Mend that, {_EXCUSE}"
        for host in self._dead:
            if self.ids[host] not in self.excused:
                yield f"{host} (broker {self.ids[host]}) is dead: not registered. Start it, {_EXCUSE}"
        for broker in sorted(self._unclaimed - self.excused):
            fact = "is registered" if broker in self.live else "is dead but holds replicas"
            yield f"Broker {broker} {fact}, and no inspected host has that id. Add its host, {_EXCUSE}"
        owners: dict[int, str] = {}
        for host, broker in self.ids.items():
            if owners.setdefault(broker, host) != host:
                yield f"{owners[broker]} and {host} are both broker {broker}. Take one out of the inventory."
        for host in (*self.down, *self.pending):
            yield from (f"{host}: {problem}" for problem in self.reports[host].problems)
        foreign = [host for host, each in self.reports.items() if each.cluster_id not in (None, cluster_id)]
        if foreign:
            yield f"The data of {some_of(foreign)} belongs to another cluster. Correct the inventory."

    def _excuse_silent(self, registered: Mapping[int, AbstractSet[str]]) -> None:
        """A silent host cannot say its id. Pair hosts with ids by advertised name, then by elimination."""
        hosts, ids = set(self._silent), set(self._unclaimed)
        for broker in ids & self.live:
            for host in hosts & registered[broker]:
                hosts.remove(host)
                ids.discard(broker)
                if host in self._names or broker in self.excused:
                    self._names.add(host)
                    self.excused.add(broker)
        if hosts <= self._names and len(ids) <= len(hosts):
            self.excused |= ids
        elif ids <= self.excused and len(hosts) <= len(ids):
            self._names |= hosts

    def _unfinished_roll(self) -> float | None:
        """With no settings to compare, only the journals tell a roll that was cut short from a new one."""
        if not self._request.is_plain:
            return None
        newest = max((each.roll or 0 for each in self.reports.values()), default=0)
        is_open = any(
            not (broker in self.live and _has_restarted(self.reports[host], newest))
            for host, broker in self.ids.items()
            if broker in self.live or broker not in self.excused
        )
        return newest if newest and is_open else None

    def _needs_restart(self, host: str) -> bool:
        report = self.reports[host]
        if report.is_interrupted:
            return True
        if self._request.move:
            return host in self._request.move.hosts
        if self._request.settings.has_roll_settings:
            return report.needs_edit or report.is_stale
        return self.ids[host] in self.live and not (self.roll and _has_restarted(report, self.roll))

    def _is_ours_to_start(self, host: str) -> bool:
        report = self.reports[host]
        if self.ids[host] in self.excused:
            return self._needs_restart(host)
        return report.is_interrupted or report.is_ours

    def _is_already_restarted(self, host: str) -> bool:
        report = self.reports[host]
        if not report.is_ours or report.needs_edit or report.is_stale:
            return False
        # Whoever named it may have looked while it was still starting.
        was_starting = report.is_fresh and self._request.move is not None and host in self._request.move.hosts
        return report.is_interrupted or host in self.down or was_starting


def _has_restarted(report: BrokerReport, roll: float) -> bool:
    if report.roll == roll:
        return report.has_finished
    return (report.started_at or 0) > roll
