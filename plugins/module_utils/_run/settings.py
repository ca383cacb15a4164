"""The user's variables, typed. roles/common/meta/argument_specs.yml has their meanings and their defaults."""

from __future__ import annotations

from typing import Any, Iterable, Mapping

from .._core.facts import Facts
from .._host.layouts import Overrides, Product
from .._kafka.partitions import Excuses

PREFIX = "zk_migration_"


class Settings(Facts):
    """As one host has them, each without the prefix. Those that may hold a password are never handed over."""

    ansible_host: str
    dest_group: str
    broker_group: str
    source_group: str
    state_dir: str
    dest_address: str | None
    agents_acknowledged: bool
    join_timeout: int
    max_session_timeout_ms: int
    stopped_writers: list[str]
    source_servers: list[str]
    cutover_attempts: int
    seal: bool
    source_is_lost: bool
    accept_late_writes: bool
    cleanup_paths: list[str]
    status_file: str | None
    fail_if_unhealthy: bool
    report_path: str
    tls_ca_file: str | None
    roll_max_parallel: int | None
    roll_max_brokers: int | None
    roll_soak: int
    roll_stop_timeout: int
    roll_start_timeout: int
    roll_stall_timeout: int
    roll_before_tasks: str | None
    roll_edit_tasks: str | None
    roll_after_tasks: str | None

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        vars(self).update({name: values[name] for name in Settings.__annotations__})
        self.excuses = Excuses(set(words(values["excused_brokers"])), set(words(values["excused_topics"])))
        self.has_roll_settings = bool(values["roll_settings"])

    def with_secrets(self) -> Mapping[str, Any]:
        return self._values

    def overrides(self, product: Product) -> Overrides:
        return Overrides(self.state_dir, *(self._values[f"{product.role}_{name}"] for name in Overrides._fields[1:]))


def words(given: Iterable[str]) -> list[str]:
    """As a survey in AWX gives them, they may have spaces between them."""
    return " ".join(given).split()
