"""What a survey brings to the controller. Ids that can pass 2^53 travel as hex text."""

from __future__ import annotations

from typing import TypedDict

from .ensemble import Server
from .order import Order, Witness
from .settlement import Standing
from .zoo_cfg import Observing, Settings


class Serving(TypedDict):
    """A server's answer to `srvr`."""

    version: str
    mode: str
    zxid: int
    nodes: int
    clients: int
    largest_write: int  # in bytes; only a leader knows it


class Connection(TypedDict):
    address: str
    timeout_ms: int


class AttemptFacts(Standing):
    carried_out: bool  # its files and rules are in their last form, though it may not serve
    order: Order | None
    last_zxid: str | None  # on this host's disk when it was severed
    seconds: float | None  # from blocking its clients until it served again
    troubles: list[str]


class Route(TypedDict):
    """From where to where the brokers move. Each dest journals it, so that any one of them can tell."""

    source_connect: str
    dest_connect: str
    dest_ids: dict[str, int]


class Joined(TypedDict):
    """What phase 1 last asked of a dest."""

    observing: Observing
    route: Route | None


class Restart(TypedDict):
    seconds: float
    nodes: int


class SourceWriter(TypedDict):
    session: str
    last_zxid: int
    last_path: str
    closed: bool


class Setup(TypedDict):
    """What an observer must have in common with its source. None where only a running server can tell."""

    quorum_tls: bool
    takes_both: bool  # with and without TLS
    knows_quorum_sasl: bool
    quorum_sasl: str | None  # "digest" or "kerberos", if it insists on it
    max_buffer: int | None
    extended_types: bool | None


class SourceHostFacts(TypedDict):
    setup: Setup
    server_lines: dict[str, str]
    ignores_acls: bool


class Fitness(TypedDict):
    """Whether a dest can carry the tree and the cluster. None where the host cannot tell."""

    setup: Setup
    version: str | None
    heap_bytes: int | None
    free_bytes: int
    max_connections: int  # from one address; 0 for no limit
    purges: bool
    starts_on_boot: bool | None
    binds_its_address: bool
    firewall_problem: str | None


class DestFacts(TypedDict):
    address: str
    myid: int | None
    client_port: int
    quorum_port: int
    election_port: int
    data_dir: str
    data_log_dir: str
    session_limits: list[int]  # the user's own
    running: bool
    serving: Serving | None
    accepted_epoch: int
    logs_transactions: bool
    adopted: bool
    joined: Joined | None
    settings: Settings  # ours, as they should be now
    drift: list[str]
    restart: Restart | None
    fenced: bool
    cleaned: bool
    attempt: AttemptFacts | None  # None on a host that we have never changed
    replay_bytes: int  # of log that a start would go through
    snapshot_bytes: int
    writers: list[SourceWriter]
    agents: list[str]
    fitness: Fitness | None  # when asked for


class BrokerFacts(TypedDict):
    id: int | None
    config: str
    connect: str
    connect_is_overridden: bool
    journalled_connect: str | None
    interrupted: bool
    cluster_id: str | None
    session_timeout_ms: int | None
    uses_tls: bool | None
    agents: list[str]


class SourceFacts(TypedDict):
    voters: list[Server]
    ids: list[int]  # its observers' too
    version: str
    hosts: list[str]
    ports: list[int]
    serving: dict[str, Serving | None]  # by client endpoint, the leader first
    zxid: int
    sealed: bool


class KafkaFacts(TypedDict):
    cluster_id: str
    witness: Witness
    in_kraft_migration: bool
    unhealthy: list[str]


class Questions(TypedDict):
    """What to ask ZooKeeper, going by the hosts' own reports."""

    source_connect: str
    dest_endpoints: list[str]
    dest_ids: list[int]
    is_promoted: bool
    source_lines: dict[str, str]  # for a source that does not list its members
    check_health: bool
    check_access: bool
    excused_ids: list[int]
    excused_topics: list[str]


class ClusterFacts(TypedDict):
    """What ZooKeeper tells a broker's host."""

    source: SourceFacts | None
    source_problem: str | None
    data_bytes: int | None  # in the source's whole tree, where it tells
    access_problems: list[str]
    kafka: KafkaFacts | None
    kafka_problem: str | None
    dests_serving: dict[str, Serving | None]  # by client endpoint
    dest_sessions: dict[str, Connection]
    source_sessions: dict[str, Connection]


def no_cluster_facts(problem: str | None = None) -> ClusterFacts:
    return ClusterFacts(
        source=None,
        source_problem=problem,
        data_bytes=None,
        access_problems=[],
        kafka=None,
        kafka_problem=None,
        dests_serving={},
        dest_sessions={},
        source_sessions={},
    )
