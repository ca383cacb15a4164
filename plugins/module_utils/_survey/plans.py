"""What the survey tells the roll and the cutover, which cannot ask it."""

from __future__ import annotations

from .._cutover.plan import Cutover, CutoverPlan
from .._roll.types import Move
from .situation import Situation


def for_roll(situation: Situation, goal: str) -> Move:
    hosts, source, back = situation.hosts, situation.cluster.source, goal == "rollback"
    wanted = situation.broker_settings.on_source if back and hosts.topology else situation.broker_settings.on_dest
    members = map(str, dict.fromkeys([*situation.ensembles.source, *(source.serving if source else ())]))
    return Move(
        settings={name: wanted(name) for name in hosts.brokers},
        revert=back,
        hosts=situation.brokers_to_return if back else situation.brokers_to_move,
        through_servers=source.ids if back and source else hosts.dest_ids,
        zookeeper=str(hosts.dest_connect) if hosts.is_promoted else ",".join(members) + hosts.chroot,
        probe=min(hosts.dests),
    )


def for_cutover(situation: Situation) -> Cutover:
    hosts = situation.hosts
    fenced = hosts.dests if hosts.is_promoted and not situation.hosts.is_cleaned else {}
    return Cutover(
        ensembles=situation.ensembles,
        plan=_promoted_plan(situation) if hosts.is_promoted else situation.cutover_plan,
        is_promoted=hosts.is_promoted,
        to_fence={name: [dest.quorum_port, dest.election_port] for name, dest in fenced.items()},
        cut=hosts.cut,
    )


def _promoted_plan(situation: Situation) -> CutoverPlan | None:
    """The first release fenced the brokers' names for the source too, which may lead to the dest by now."""
    hosts, source = situation.hosts, situation.cluster.source
    if not hosts.latest_attempt or not (plan := hosts.latest_attempt["plan"]) or not hosts.source_connect:
        return None
    members = {*(source.hosts if source else ()), *(each.host for each in hosts.source_endpoints)}
    aliases = {endpoint.host for endpoint in hosts.source_connect.endpoints} - members
    return {**plan, "source_hosts": [host for host in plan["source_hosts"] if host not in aliases]}
