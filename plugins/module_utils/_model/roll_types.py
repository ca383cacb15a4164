"""What the roll's steps hand to each other, as JSON."""

from __future__ import annotations

from typing import TypedDict


class BrokerReport(TypedDict):
    """What a broker's own host says of it."""

    id: int | None
    cluster_id: str | None
    zookeeper: str
    min_isr: int
    problems: list[str]  # reasons why it cannot be restarted as asked
    needs_edit: bool
    is_stale: bool  # its config has been written since it started
    started_at: float | None  # None when it is not running
    is_interrupted: bool
    was_told_to_stop: bool  # by the interrupted restart
    is_ours: bool  # the running process is the outcome of our last restart
    is_fresh: bool  # that process started just now
    roll: float | None  # the roll with no settings that last began to restart it
    has_finished: bool  # that restart went well
    stop_limit: str | None  # after which systemd kills a slow shutdown


class Request(TypedDict):
    """What the operator wants, and what the hosts say."""

    brokers: dict[str, BrokerReport]
    silent: dict[str, str]  # why each other host of the inventory gave no report
    hosts: list[str] | None  # exactly these need a restart; None to work it out
    has_settings: bool
    excused_brokers: list[str]
    excused_topics: list[str]
    max_parallel: int | None
    max_brokers: int | None
    through_servers: list[int] | None  # the ZooKeeper servers, one of which must open each restarted broker's session


class Plan(TypedDict):
    id: float  # when it was made
    batches: list[list[str]]
    left_over: list[str]  # beyond max_brokers
    ids: dict[str, int]
    down: list[str]  # not registered, and ours to bring back
    adopted: list[str]  # already restarted, and only to be waited for
    excused_down: list[str]  # started only because they are excused
    is_controller_last: bool
    expected: list[int]  # brokers that must be registered before any other stops
    excused_ids: list[int]
    excused_brokers: list[str]
    excused_topics: list[str]
    written_off: list[str]
    min_isr_in_files: dict[str, int]
    through_servers: list[int] | None
    roll: float | None  # for a roll with no settings, when its first run began
    notes: list[str]


class Departure(TypedDict):
    """What it takes to tell that the cluster has let a broker go."""

    id: int
    epoch: int  # of its registration when it was cleared
    witnesses: dict[str, int]  # a partition's number by its topic
    zookeeper: str
    cluster_id: str | None


class Clearance(TypedDict):
    """Leave to stop the brokers of one batch."""

    hosts: list[str]
    departures: dict[str, Departure]  # of those that are registered
    adopted: list[str]
    excused_down: list[str]
    roll: float | None
    excused: list[str]
