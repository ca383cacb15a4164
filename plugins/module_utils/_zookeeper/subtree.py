"""Which znodes are Kafka's."""

from __future__ import annotations

from dataclasses import dataclass

# With no chroot, these are what Kafka keeps at the root, among the other tenants' nodes.
KAFKA_TOP_LEVEL = (
    "/admin",
    "/brokers",
    "/cluster",
    "/config",
    "/consumers",
    "/controller",
    "/controller_epoch",
    "/delegation_token",
    "/feature",
    "/isr_change_notification",
    "/kafka-acl",
    "/kafka-acl-changes",
    "/kafka-acl-extended",
    "/kafka-acl-extended-changes",
    "/latest_producer_id_block",
    "/log_dir_event_notification",
    "/migration",
)

# What the source's owner may remove afterwards. Not all of /config, which with no chroot others may use too.
STALE_PARTS = (
    "brokers/topics",
    "config/brokers",
    "config/clients",
    "config/topics",
    "config/users",
    "delegation_token",
)


@dataclass(frozen=True)
class Subtree:
    """Some znodes with all that is under them. No root ends in a slash, so the whole tree is ``""``."""

    roots: tuple[str, ...]

    @classmethod
    def under(cls, path: str) -> Subtree:
        return cls((path.rstrip("/"),))

    @classmethod
    def of_kafka(cls, chroot: str) -> Subtree:
        return cls.under(chroot) if chroot.strip("/") else cls(KAFKA_TOP_LEVEL)

    def __contains__(self, path: str) -> bool:
        return any(path == root or path.startswith(root + "/") for root in self.roots)

    def is_below(self, path: str) -> bool:
        """Whether that znode is an ancestor of some of these."""
        return any(root.startswith(path.rstrip("/") + "/") for root in self.roots)
