"""What a guard is told about its attempt."""

from __future__ import annotations

from typing import TypedDict

from .ensemble import Server


class Witness(TypedDict):
    """What stands still in Kafka unless a broker is bounced."""

    brokers: dict[str, list[str]]  # by id: the czxid and the owner of its registration
    controller_epoch: int


class Order(TypedDict):
    attempt: int
    dest_servers: list[Server]
    source_hosts: list[str]
    source_ports: list[int]
    timer_seconds: float
    expiry_seconds: float  # after which the source may expire a broker
    patience_seconds: float
    witness: Witness
