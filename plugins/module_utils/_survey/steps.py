"""The survey, on the controller: every host reports on itself, and one broker's host asks ZooKeeper."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .._core.errors import or_problem, refuse_for
from .._cutover.steps import CUTOVER
from .._host import files, held_ports
from .._host.layouts import KAFKA, ZOOKEEPER
from .._rehearsal.steps import REHEARSAL
from .._roll.steps import MOVE, PROGRESS
from .._run.request import CHANGING_TAGS
from .._run.run import LOCKS, STATE_DIRS, Note, Result, Run
from . import checks, findings, plans, ports, summary
from .ask_broker import BrokerFacts
from .ask_dest import DestFacts
from .ask_zookeeper import ClusterFacts
from .fitness import SourceHostFacts
from .hosts import Hosts
from .overview import overview
from .situation import Situation

# Each host's facts, or why it gave none.
DESTS: Note[DestFacts | str] = Note("dests")
BROKERS: Note[BrokerFacts | str] = Note("brokers")
SOURCES: Note[SourceHostFacts | str] = Note("sources")
SITUATION: Note[Situation] = Note("situation")
# The goal for which the probing host last asked ZooKeeper.
ASKED_FOR: Note[str] = Note("asked-for")
TRYING_PORTS: Note[list[str]] = Note("trying-ports")
CLOSED_PORTS: Note[str | None] = Note("closed-ports")


def dest(run: Run, *, is_last: bool = False) -> Result:
    """A report stands for the whole of a run that changes nothing. Any other holds the lock, until its last survey."""
    settings = run.settings
    if run.own(DESTS) is None or (run.host in run.kept(LOCKS) and (is_last or not run.is_fresh(DESTS))):
        run.is_last_call = is_last
        args = settings.overrides(ZOOKEEPER), run.host, settings, run.tags, run.check_mode
        run.keep(DESTS, or_problem(lambda: run.call_zookeeper(DestFacts, *args)))
        run.keep(STATE_DIRS, settings.state_dir)
        run.forget(ASKED_FOR)
    # A broker's host reaches both ensembles at every stage.
    probe = next(iter(run.answers(BROKERS, settings.broker_group)[0]), run.host)
    return {"probe": probe, "source_hosts": run.groups.get(settings.source_group, [])}


def source(run: Run) -> None:
    run.keep(SOURCES, or_problem(lambda: run.call(SourceHostFacts)))


def broker(run: Run) -> None:
    settings = run.settings
    dests = run.answers(DESTS, settings.dest_group)[0].values()
    args = settings.overrides(KAFKA), settings, {each.endpoint: each.mode is not None for each in dests}, run.tags
    run.keep(BROKERS, or_problem(lambda: run.call(BrokerFacts, *args)))
    run.keep(STATE_DIRS, settings.state_dir)


def plan_ports(run: Run, *, goal: str) -> None:
    situation = _survey(run, goal)
    run.share(TRYING_PORTS, list(situation.hosts.dests) if ports.are_due(situation, goal) else [])


def hold_ports(run: Run) -> None:
    if run.host in run.shared(TRYING_PORTS):
        situation = run.shared(SITUATION)
        address, source = situation.hosts.dests[run.host].address, situation.cluster.source
        args = address, ports.idle(situation, run.host), source.hosts if source else []
        run.keep(CLOSED_PORTS, or_problem(lambda: run.call(ports.hold, *args)))


def try_ports(run: Run) -> None:
    if run.host in run.shared(TRYING_PORTS) and not run.own(CLOSED_PORTS):
        run.keep(CLOSED_PORTS, or_problem(lambda: run.call(ports.closed, ports.to_reach(run.shared(SITUATION)))))


def release_ports(run: Run) -> None:
    """If this fails, they are let go after a minute."""
    if run.host in run.shared(TRYING_PORTS):
        or_problem(lambda: run.call(held_ports.release))


def cluster(run: Run, *, goal: str) -> Result:
    """Refuse if any finding stands in the way of the goal. Otherwise leave the situation for the steps that follow."""
    situation = _survey(run, goal)
    if refusals := checks.refusals(situation, goal):
        _show(run, situation, is_sound=False)
        refuse_for(findings.lines(refusals), checks.REFUSAL_HEADLINES.get(goal, f"Refusing {goal}."))
    run.share(CUTOVER, plans.for_cutover(situation))
    run.share(REHEARSAL, plans.for_rehearsal(situation))
    if goal in ("phase2", "rollback"):
        run.share(MOVE, plans.for_roll(situation, goal))
    return {
        "probe": run.host,
        "promotes_without_source": situation.is_without_source and not situation.hosts.is_promoted,
    }


def conclude(run: Run) -> Result:
    """End a run. Print the status, and fail unless the run's tags have done what they ask."""
    situation, roll = _survey(run, "status"), run.shared_if_any(PROGRESS)
    tag = None if run.check_mode else checks.last_of(run.tags)
    shortfalls = checks.shortfalls(situation, tag, (roll and roll.left) or ()) if tag else []
    if not shortfalls and not run.tags.isdisjoint(CHANGING_TAGS) and (to_keep := summary.settings_to_keep(situation)):
        run.say("\n".join([*to_keep, ""]))
    status = _show(run, situation, is_sound=not shortfalls)
    run.forget()
    refuse_for(findings.lines(shortfalls), checks.HEADLINES.get(tag or "", ""))
    if run.settings.fail_if_unhealthy and not status["healthy"]:
        blocking = (finding for finding in checks.findings(situation) if finding.blocks)
        refuse_for(findings.lines(blocking), "The migration is not healthy.")
    return {"status": status}


def _survey(run: Run, goal: str) -> Situation:
    settings = run.settings
    dests, unread_dests = run.answers(DESTS, settings.dest_group)
    brokers, unread_brokers = run.answers(BROKERS, settings.broker_group)
    tried = [*run.kept(CLOSED_PORTS).items(), *((name, each.closed_ports) for name, each in brokers.items())]
    closed_ports = {name: problem for name, problem in tried if problem}
    sources = run.answers(SOURCES, settings.source_group)[0]
    hosts = Hosts(dests, brokers, unread_dests, unread_brokers, settings, closed_ports, sources)
    goal = goal if goal in (*findings.PHASES, "rollback") else "status"  # the others all ask the same
    if run.is_fresh(ASKED_FOR) and run.own(ASKED_FOR) == goal:
        cluster = run.shared(SITUATION).cluster
    else:
        cluster = run.call_zookeeper(ClusterFacts, hosts, goal) if hosts.brokers else ClusterFacts(hosts, goal)
        run.keep(ASKED_FOR, goal)
    run.share(SITUATION, situation := Situation(hosts, cluster))
    return situation


def _show(run: Run, situation: Situation, *, is_sound: bool) -> dict[str, Any]:
    status = overview(situation, is_verified=is_sound and "verify" in run.tags)
    run.say("\n".join(summary.status(status)))
    if run.settings.status_file:
        files.publish(Path(run.settings.status_file), json.dumps(status, indent=2) + "\n")
    return status
