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
    clients: int | None
    largest_write: int  # in bytes; only a leader knows it


class Connection(TypedDict):
    address: str
    port: int
    timeout_ms: int


class AttemptFacts(Standing):
    carried_out: bool  # its files and rules are in their last form, though it may not serve
    order: Order | None
    last_zxid: str | None  # on this host's disk when it was severed
    seconds: float | None  # from blocking its clients until it served again
    troubles: list[str]


class _Members(TypedDict, total=False):
    source_endpoints: list[str]  # each member by its own name, whatever the brokers call it


class Route(_Members):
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


class LogFindings(TypedDict):
    """What a dest's transaction logs have shown since it joined, those that are purged by now included."""

    read: list[list[int]]  # the first and the last zxid of each stretch that was read
    writers: list[SourceWriter]
    written_via_dest: list[str]  # the upper parts of paths outside Kafka's subtree
    problem: str | None  # why the newest could not be read


class Setup(TypedDict):
    """What an observer must have in common with its source. None where only a running server can tell."""

    quorum_tls: bool
    takes_both: bool  # with and without TLS
    knows_quorum_sasl: bool
    quorum_sasl: str | None  # "digest" or "kerberos", if it insists on it
    max_buffer: int | None
    extended_types: bool | None
    multi_address: bool | None
    tick_ms: int
    sync_limit: int


class SourceHostFacts(TypedDict):
    setup: Setup
    server_lines: dict[str, str]  # with its groups and weights
    ignores_acls: bool
    unshareable: list[str]  # settings that an observer would need, and that a dest cannot have


class Fitness(TypedDict):
    """Whether a dest can carry the tree and the cluster. None where the host cannot tell."""

    setup: Setup
    version: str | None
    heap_bytes: int | None
    free_bytes: int  # with what its copy of the tree already takes
    max_connections: int  # from one address; 0 for no limit
    free_bytes_for_copy: int  # under the state directory
    binds_its_address: bool
    firewall_problem: str | None
    problems: list[str]  # all else that the host can tell alone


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
    in_use: str | None  # why the data of a server that is not our observer must stay where it is
    joined: Joined | None
    settings: Settings  # ours, as they should be now
    drift: list[str]
    starts_on_boot: bool | None  # of an observer that a service runs
    outdated: list[str]  # settings that it needs, and did not get when it joined
    restart: Restart | None
    fenced: bool
    cleaned: bool
    attempt: AttemptFacts | None  # None on a host that we have never changed
    replay_bytes: int  # of log that a start would go through
    snapshot_bytes: int
    logs: LogFindings
    agents: list[str]
    fitness: Fitness | None  # when asked for


class OtherSetting(TypedDict):
    """A setting of a broker, beside zookeeper.connect, that reads as a connect string."""

    connect: str
    addresses: list[str]  # as address:port, resolved on the broker's host


class ConnectEdit(TypedDict):
    key: str
    old: str
    new: str


class BrokerFacts(TypedDict):
    id: int | None
    config: str
    connect: str
    addresses: list[str]  # of `connect`, as in OtherSetting
    other_settings: dict[str, OtherSetting]
    overridden: list[str]  # those of all these that its command line sets
    started_with: dict[str, str] | None  # its connect strings as the running process read them, if that is known
    edits: list[ConnectEdit]  # ours, the newest first
    journalled_connect: str | None
    min_isr: int
    connections: list[str]  # the process's own ends of its TCP connections, when asked for
    interrupted: bool
    cluster_id: str | None
    session_timeout_ms: int | None
    uses_tls: bool | None
    agents: list[str]


class SourceFacts(TypedDict):
    voters: list[Server]  # an entry for each address
    groups: dict[str, str]
    ids: list[int]  # its observers' too
    version: str
    hosts: list[str]
    ports: list[int]
    endpoints: list[str]  # each member's client port, at its own name
    addresses: list[str]  # the same, as address:port
    serving: dict[str, Serving | None]  # by the endpoint at which each member was asked, the leader first
    zxid: int
    sealed: bool


class KafkaFacts(TypedDict):
    cluster_id: str
    witness: Witness
    in_kraft_migration: bool
    unhealthy: list[str]
    unrollable: list[str]
    unread_writes: dict[str, int]  # the zxids, by path, of outside clients' writes in logs that no run has read


class Questions(TypedDict):
    """What to ask ZooKeeper, going by the hosts' own reports."""

    source_connect: str  # as the brokers named it, which may be an alias
    source_endpoints: list[str]  # as phase 1 journalled them
    dest_endpoints: list[str]
    dest_ids: list[int]
    is_promoted: bool
    source_lines: dict[str, str]  # for a source that does not list its members
    check_health: bool
    check_access: bool
    check_seal: bool
    check_way_back: list[str]  # endpoints that a rollback would give the brokers
    restarting_ids: list[int]  # to check that the topics can spare them
    min_isr_in_files: dict[str, int]
    unread_zxids: list[list[int]]  # stretches, without their ends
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
    lead_to_dest: list[str]  # those of `check_way_back`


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
        lead_to_dest=[],
    )
