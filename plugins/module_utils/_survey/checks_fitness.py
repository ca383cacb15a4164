"""Findings on whether the dests suit the source and the brokers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Iterator, Sequence

from .._core import versions
from .._cutover.plan import IGNORES_ACLS
from .findings import PHASES, Finding
from .situation import Situation

if TYPE_CHECKING:
    from .._dest.setup import Setup
    from .ask_dest import DestFacts
    from .fitness import Fitness

_MIB = 1 << 20
# What a znode takes beside its path and its data, and a guess at those for a source that does not tell.
_HEAP_PER_NODE, _DISK_PER_NODE, _USUAL_DATA = 300, 80, 100
_HEAP_HEADROOM = 1.5
# Three that are retained, one being written, and our copy from before the cutover.
_SNAPSHOTS = 5
_LOG_BYTES = 128 * _MIB
# The copy has a snapshot and at most half as much log, and needs as much again to spare.
_COPY_SNAPSHOTS, _COPY_LOG_BYTES = 3, 16 * _MIB
# A broker may hold two, and our probes run on its host.
_FEWEST_CONNECTIONS = 5
_KERBEROS = (
    "Its quorum uses Kerberos, which admits no host that the source's config does not list. Move the quorum to "
    "DIGEST-MD5 first, or have the source's owner list the dests and migrate by hand."
)


def findings(situation: Situation) -> Iterator[Finding]:
    yield from _versions(situation)
    yield from _access(situation)
    checked = {name: dest.fitness for name, dest in situation.hosts.dests.items() if dest.fitness}
    for name, fitness in checked.items():
        dest = situation.hosts.dests[name]
        refusals = (*_capacity(situation, fitness), *_likeness(situation, fitness.setup), *_host(dest, fitness))
        yield from (Finding(name, text, PHASES) for text in refusals)
        yield from (Finding(name, text, _until_a_broker_moves(situation)) for text in _sessions(situation, dest))
        yield from (Finding(name, text) for text in _advice(situation, dest, fitness))
    if checked:
        yield from _source_hosts(situation)


def _versions(situation: Situation) -> Iterator[Finding]:
    running = [answer["version"] for answer in situation.source_answers]
    for name, dest in situation.hosts.dests.items():
        version = dest.serving["version"] if dest.serving else dest.fitness and dest.fitness.version
        if version and (objection := versions.objection_to_dest(version, running)):
            yield Finding(name, f"It has ZooKeeper {version}, {objection}", PHASES)
    if any(map(versions.counts_observers, running)):
        blocks = _until_a_broker_moves(situation)
        fix = "Its owner must upgrade it to 3.4.13, 3.5.4 or later." if blocks else "Finish the migration soon."
        text = "This release counts observers when it elects a leader, which can cost it writes (ZOOKEEPER-2959)."
        yield Finding("source", f"{text} {fix}", blocks)


def _until_a_broker_moves(situation: Situation) -> Sequence[str]:
    """For what is best refused, but must not strand a migration that is under way."""
    return () if situation.brokers_to_return else PHASES


def _access(situation: Situation) -> Iterator[Finding]:
    hosts = situation.hosts
    yield from (Finding("access", text, PHASES) for text in situation.cluster.access_problems)
    for name, broker in hosts.brokers.items():
        if broker.uses_tls and not hosts.settings.tls_ca_file:
            text = "It reaches ZooKeeper over TLS. Set zk_migration_tls_ca_file, and our certificate and key."
            yield Finding(name, text, PHASES)
        elif broker.uses_tls is False and hosts.settings.tls_ca_file:
            text = "It reaches ZooKeeper without TLS, and would be given the TLS port. Unset zk_migration_tls_ca_file."
            yield Finding(name, text, PHASES)


def _capacity(situation: Situation, fitness: Fitness) -> Iterator[str]:
    nodes = max((answer["nodes"] for answer in situation.source_answers), default=0)
    data = situation.cluster.data_bytes or nodes * _USUAL_DATA
    heap = int(_HEAP_HEADROOM * (nodes * _HEAP_PER_NODE + data))
    snapshot = nodes * _DISK_PER_NODE + data
    disk, copy = _SNAPSHOTS * snapshot + _LOG_BYTES, _COPY_SNAPSHOTS * snapshot + _COPY_LOG_BYTES
    if fitness.heap_bytes is not None and fitness.heap_bytes < heap:
        yield f"Its heap is too small for the source's {nodes} znodes. Give it -Xmx{heap // _MIB + 1}m or more."
    if fitness.free_bytes < disk:
        yield f"Its data directories need {disk // _MIB + 1} MiB free for the source's {nodes} znodes. Make room."
    if fitness.free_bytes_for_copy < copy:
        yield f"zk_migration_state_dir needs {copy // _MIB + 1} MiB free for phase 3's copy of the data. Make room."


def _likeness(situation: Situation, ours: Setup) -> Iterator[str]:
    theirs = [host.setup for host in situation.hosts.sources.values()]
    if ours.quorum_sasl == "kerberos":
        yield _KERBEROS
    if any(each.quorum_sasl == "digest" for each in theirs) and not ours.quorum_sasl:
        yield "The source's quorum wants SASL. Give it the source's quorum.auth.* settings and JAAS sections."
    if ours.quorum_sasl and not all(each.knows_quorum_sasl for each in theirs):
        yield "The source's quorum has no SASL, so it would never join. Take out quorum.auth.learnerRequireSasl."
    if any(each.quorum_tls != ours.quorum_tls and not each.takes_both for each in theirs):
        yield "Its sslQuorum is not the source's. Make it so; with TLS, it needs a certificate that the source trusts."
    if any(each.extended_types for each in theirs) and ours.extended_types is False:
        yield "The source has extendedTypesEnabled=true. Give it that too, and restart it."
    voters = situation.cluster.source.voters if situation.cluster.source else []
    if len({voter["id"] for voter in voters}) < len(voters) and ours.multi_address is False:
        yield "The source's servers have several addresses each. Give its JVM -Dzookeeper.multiAddress.enabled=true."
    # A leader pings every half tick.
    if (tick := max((each.tick_ms for each in theirs), default=0)) > ours.tick_ms * ours.sync_limit:
        yield f"It would give up on the source between two pings. Raise tickTime times syncLimit to {tick} ms or more."
    # A server takes a transaction of up to twice its buffer.
    seen = [(answer["largest_write"] + 1) // 2 for answer in situation.source_answers]
    needed = max([0, *seen, *(each.max_buffer or 0 for each in theirs)])
    if ours.max_buffer is not None and ours.max_buffer < needed:
        yield f"The source takes larger znodes than it does. Give its JVM -Djute.maxbuffer={needed} or more."


def _host(dest: DestFacts, fitness: Fitness) -> Iterator[str]:
    yield from fitness.problems
    if problem := fitness.firewall_problem:
        yield f"The cutover needs iptables with REJECT, addrtype, comment and length: {problem}"
    if 0 < fitness.max_connections < _FEWEST_CONNECTIONS:
        yield f"Its maxClientCnxns leaves no room for a broker and our probes. Raise it to {_FEWEST_CONNECTIONS}."
    if not fitness.binds_its_address:
        yield (
            f"It cannot listen at {dest.address}. Correct zk_migration_dest_address, or behind NAT give it "
            "quorumListenOnAllIPs=true."
        )


def _sessions(situation: Situation, dest: DestFacts) -> Iterator[str]:
    asked = max((broker.session_timeout_ms or 0 for broker in situation.hosts.brokers.values()), default=0)
    if dest.session_limits[1] < asked:
        yield f"It would cut the brokers' sessions to {dest.session_limits[1]} ms. Set maxSessionTimeout={asked}."


def _advice(situation: Situation, dest: DestFacts, fitness: Fitness) -> Iterator[str]:
    if 0 < fitness.max_connections < len(situation.hosts.brokers):
        yield "If the brokers reach it through NAT, its maxClientCnxns is too low for them all."
    if not dest.running:
        yield "It is stopped, so phase 1 checks its version, heap and JVM flags once it has started it."


def _source_hosts(situation: Situation) -> Iterator[Finding]:
    hosts = situation.hosts
    for name, host in hosts.sources.items():
        if host.setup.quorum_sasl == "kerberos":
            yield Finding(name, _KERBEROS, PHASES)
        if host.ignores_acls and hosts.settings.seal:
            yield Finding(name, IGNORES_ACLS, PHASES)
        for key in host.unshareable:
            yield Finding(name, f"Its {key} is one that no observer can follow. Its owner must take that out.", PHASES)
    if not hosts.sources and not hosts.has_begun:
        text = "No host of a zk_source group could be read, so the dests' quorum TLS, SASL and tickTime were not"
        yield Finding("source", f"{text} compared with its own. A mismatch fails the join, and harms nothing.")
