"""Findings on whether the dests suit the source and the brokers."""

from __future__ import annotations

from typing import Iterator

from .. import versions
from ..facts import DestFacts, Fitness, Setup
from .findings import PHASES, Finding
from .situation import Situation

_MIB = 1 << 20
# What a znode takes beside its path and its data, and a guess at those for a source that does not tell.
_HEAP_PER_NODE, _DISK_PER_NODE, _USUAL_DATA = 300, 80, 100
_HEAP_HEADROOM = 1.5
# Three that are retained, one being written, and our copy from before the cutover.
_SNAPSHOTS = 5
_LOG_BYTES = 128 * _MIB
# A broker may hold two, and our probes run on its host.
_FEWEST_CONNECTIONS = 5
_KERBEROS = (
    "Its quorum uses Kerberos, which admits no host that the source's config does not list. Move the quorum to "
    "DIGEST-MD5 first, or have the source's owner list the dests and migrate by hand."
)


def findings(situation: Situation) -> Iterator[Finding]:
    yield from _versions(situation)
    yield from _access(situation)
    checked = {name: dest["fitness"] for name, dest in situation.hosts.dests.items() if dest["fitness"]}
    for name, fitness in checked.items():
        dest = situation.hosts.dests[name]
        refusals = (*_capacity(situation, fitness), *_likeness(situation, fitness["setup"]), *_host(dest, fitness))
        yield from (Finding(name, text, PHASES) for text in refusals)
        yield from (Finding(name, text) for text in _advice(situation, dest, fitness))
    if checked:
        yield from _source_hosts(situation)


def _versions(situation: Situation) -> Iterator[Finding]:
    running = [answer["version"] for answer in situation.source_answers]
    for name, dest in situation.hosts.dests.items():
        version = dest["serving"]["version"] if dest["serving"] else dest["fitness"] and dest["fitness"]["version"]
        if version and (objection := versions.objection_to_dest(version, running)):
            yield Finding(name, f"It has ZooKeeper {version}, {objection}", PHASES)
    if any(map(versions.counts_observers, running)):
        text = "This release counts observers when it elects a leader (ZOOKEEPER-2959). Keep the migration short."
        yield Finding("source", text)


def _access(situation: Situation) -> Iterator[Finding]:
    hosts = situation.hosts
    yield from (Finding("access", text, PHASES) for text in situation.cluster["access_problems"])
    for name, broker in hosts.brokers.items():
        if broker["uses_tls"] and not hosts.choices.uses_tls:
            text = "It reaches ZooKeeper over TLS. Set zk_migration_tls_ca_file, and our certificate and key."
            yield Finding(name, text, PHASES)
        elif broker["uses_tls"] is False and hosts.choices.uses_tls:
            text = "It reaches ZooKeeper without TLS, and would be given the TLS port. Unset zk_migration_tls_ca_file."
            yield Finding(name, text, PHASES)


def _capacity(situation: Situation, fitness: Fitness) -> Iterator[str]:
    nodes = max((answer["nodes"] for answer in situation.source_answers), default=0)
    data = situation.cluster["data_bytes"] or nodes * _USUAL_DATA
    heap = int(_HEAP_HEADROOM * (nodes * _HEAP_PER_NODE + data))
    disk = _SNAPSHOTS * (nodes * _DISK_PER_NODE + data) + _LOG_BYTES
    if fitness["heap_bytes"] is not None and fitness["heap_bytes"] < heap:
        yield f"Its heap is too small for the source's {nodes} znodes. Give it -Xmx{heap // _MIB + 1}m or more."
    if fitness["free_bytes"] < disk:
        yield f"Its data directories need {disk // _MIB + 1} MiB free for the source's {nodes} znodes. Make room."


def _likeness(situation: Situation, ours: Setup) -> Iterator[str]:
    theirs = [host["setup"] for host in situation.hosts.sources.values()]
    if ours["quorum_sasl"] == "kerberos":
        yield _KERBEROS
    if any(each["quorum_sasl"] == "digest" for each in theirs) and not ours["quorum_sasl"]:
        yield "The source's quorum wants SASL. Give it the source's quorum.auth.* settings and JAAS sections."
    if ours["quorum_sasl"] and not all(each["knows_quorum_sasl"] for each in theirs):
        yield "The source's quorum has no SASL, so it would never join. Take out quorum.auth.learnerRequireSasl."
    if any(each["quorum_tls"] != ours["quorum_tls"] and not each["takes_both"] for each in theirs):
        yield "Its sslQuorum is not the source's. Make it so; with TLS, it needs a certificate that the source trusts."
    if any(each["extended_types"] for each in theirs) and ours["extended_types"] is False:
        yield "The source has extendedTypesEnabled=true. Give it that too, and restart it."
    # A server takes a transaction of up to twice its buffer.
    seen = [(answer["largest_write"] + 1) // 2 for answer in situation.source_answers]
    needed = max([0, *seen, *(each["max_buffer"] or 0 for each in theirs)])
    if ours["max_buffer"] is not None and ours["max_buffer"] < needed:
        yield f"The source takes larger znodes than it does. Give its JVM -Djute.maxbuffer={needed} or more."


def _host(dest: DestFacts, fitness: Fitness) -> Iterator[str]:
    if problem := fitness["firewall_problem"]:
        yield f"The cutover needs iptables with REJECT, addrtype, comment and length: {problem}"
    if 0 < fitness["max_connections"] < _FEWEST_CONNECTIONS:
        yield f"Its maxClientCnxns leaves no room for a broker and our probes. Raise it to {_FEWEST_CONNECTIONS}."
    if not fitness["binds_its_address"]:
        yield (
            f"It cannot listen at {dest['address']}. Correct zk_migration_dest_address, or behind NAT give it "
            "quorumListenOnAllIPs=true."
        )


def _advice(situation: Situation, dest: DestFacts, fitness: Fitness) -> Iterator[str]:
    brokers = situation.hosts.brokers.values()
    asked = max((broker["session_timeout_ms"] or 0 for broker in brokers), default=0)
    if dest["session_limits"][1] < asked:
        yield f"It would cut the brokers' sessions to {dest['session_limits'][1]} ms. Set maxSessionTimeout={asked}."
    if 0 < fitness["max_connections"] < len(brokers):
        yield "If the brokers reach it through NAT, its maxClientCnxns is too low for them all."
    if not fitness["purges"]:
        yield "It never deletes old snapshots and logs, so its disk will fill. Set autopurge.purgeInterval."
    if fitness["starts_on_boot"] is False:
        yield "ZooKeeper does not start on boot. Enable its service."
    if dest["data_dir"].startswith(("/tmp/", "/var/tmp/")):
        yield f"Its data is in {dest['data_dir']}, which the system clears. Give it another dataDir."
    if not dest["running"]:
        yield "It is stopped, so phase 1 checks its version, heap and JVM flags once it has started it."


def _source_hosts(situation: Situation) -> Iterator[Finding]:
    hosts = situation.hosts
    for name, host in hosts.sources.items():
        if host["setup"]["quorum_sasl"] == "kerberos":
            yield Finding(name, _KERBEROS, PHASES)
        if host["ignores_acls"] and hosts.choices.seal:
            text = "With skipACL, the seal will not be in force. Plan to block the brokers' hosts there after phase 3."
            yield Finding(name, text)
    if not hosts.sources and not hosts.has_begun:
        text = "No host of a zk_source group could be read, so the dests' quorum TLS, SASL and jute.maxbuffer were not"
        yield Finding("source", f"{text} compared with its own. A mismatch fails the join, and harms nothing.")
