"""The settings that make a dest an observer of the source, or a voter of its own ensemble."""

from __future__ import annotations

from typing import Dict, Mapping, NamedTuple, Optional, Sequence, TypedDict

from .._core.endpoints import Endpoint, is_wildcard
from .._core.properties import Properties, format_line, is_true, whole_number
from .._zookeeper.ensemble import MEMBERSHIP_PREFIXES, Server, members, server_lines

# None takes a key out of the file.
Edits = Dict[str, Optional[str]]

WHITELIST = "4lw.commands.whitelist"
LEADER_SERVES = "leaderServes"
DEFAULT_SYNC_LIMIT = 5
# Only a default, which the user may change at any time.
PURGE_INTERVAL, HOURLY = "autopurge.purgeInterval", "1"

_EXTRA_BUFFER = "jute.maxbuffer.extrasize"
_LARGEST_TRANSACTION = 256 << 20
# An observer that lacks these is not restarted for them: it gets them as it becomes a voter.
CAN_WAIT = (PURGE_INTERVAL, _EXTRA_BUFFER)

_DEFAULT_TICK_MS = 3000
_MEMBERSHIP_KEYS = ("peerType", "version", "dynamicConfigFile", "observerMasterPort", "oraclePath")


class Observing(TypedDict):
    """All that the observer form depends on, beside the user's own settings."""

    server: Server
    source_servers: list[Server]
    source_groups: dict[str, str]  # its group.N and weight.N lines
    source_version: str
    session_timeout_ms: int | None


class Topology(TypedDict):
    """The two ensembles between which the brokers move. Each dest journals it, so that any one of them can tell."""

    source_connect: str
    source_endpoints: list[str]  # each member by its own name, whatever the brokers call it
    dest_connect: str
    dest_ids: dict[str, int]


class Joined(TypedDict):
    """What phase 1 last asked of a dest."""

    observing: Observing
    topology: Topology | None


class ClientPorts(NamedTuple):
    """Where a server listens for clients."""

    plain: Endpoint | None
    secure: Endpoint | None


def is_membership(key: str) -> bool:
    return key.startswith(MEMBERSHIP_PREFIXES) or key in _MEMBERSHIP_KEYS


def observer_settings(own: Mapping[str, str], ports: ClientPorts, wanted: Observing) -> Edits:
    """`own` holds the user's settings."""
    settings = _quorum_settings(own, ports)
    voters = server_lines(wanted["source_servers"], "participant")
    settings.update({**voters, **wanted["source_groups"]})
    settings.update(server_lines([wanted["server"]], "observer"), peerType="observer")
    # A leader that has no local sessions takes one for expired, and any would end with the cutover.
    if is_true(own, "localSessionsEnabled"):
        settings["localSessionsEnabled"] = "false"
    if len(voters) == 1:
        settings["standaloneEnabled"] = "false"
    # With a lower config version than the source's it never joins; a higher one could spread to the source.
    if int(wanted["source_version"], 16):
        settings["version"] = wanted["source_version"]
    # Otherwise an observer keeps no log, and the promotion would load an old state.
    settings["syncEnabled"] = "true"
    if timeout := wanted["session_timeout_ms"]:
        shortest, longest = session_limits(own)
        settings["minSessionTimeout"] = str(max(shortest, timeout))
        settings["maxSessionTimeout"] = str(max(longest, timeout))
    return settings


def participant_settings(own: Mapping[str, str], ports: ClientPorts, servers: Sequence[Server]) -> Edits:
    settings = _quorum_settings(own, ports)
    settings.update(server_lines(servers, "participant"))
    # Such a leader does not answer srvr either, so nothing could tell that it had been elected.
    if own.get(LEADER_SERVES) == "no":
        settings[LEADER_SERVES] = "yes"
    return settings


def tick_ms(settings: Mapping[str, str]) -> int:
    return whole_number(settings, "tickTime", _DEFAULT_TICK_MS)


def session_limits(settings: Mapping[str, str]) -> tuple[int, int]:
    """The shortest and the longest session timeout that a server grants, in milliseconds."""
    tick = tick_ms(settings)
    shortest, longest = (whole_number(settings, key, -1) for key in ("minSessionTimeout", "maxSessionTimeout"))
    return shortest if shortest > 0 else 2 * tick, longest if longest > 0 else 20 * tick


def listens_everywhere(own: Mapping[str, str]) -> bool:
    """For a host that cannot bind the address at which the others reach it, as behind NAT."""
    return is_true(own, "quorumListenOnAllIPs") or any(is_wildcard(m.server["host"]) for m in members(own).values())


def drift(written: Mapping[str, str | None], actual: Mapping[str, str]) -> list[str]:
    """The keys that someone else has changed since we wrote them, or added to the membership."""
    keys = {*written, *filter(is_membership, actual)} - {PURGE_INTERVAL}
    return sorted(key for key in keys if actual.get(key) != written.get(key))


def _quorum_settings(own: Mapping[str, str], ports: ClientPorts) -> Edits:
    settings: Edits = dict.fromkeys(filter(is_membership, own))
    # With reconfig on, a reconfig of the source would rewrite this file.
    settings["reconfigEnabled"] = "false"
    # A local session that cannot be upgraded can hold no ephemeral znode, so no broker could register.
    if is_true(own, "localSessionsEnabled") and not is_true(own, "localSessionsUpgradingEnabled"):
        settings["localSessionsEnabled"] = "false"
    # The default back-off keeps a server away for up to a minute after its leader is back.
    settings["fastleader.maxNotificationInterval"] = "500"
    # `cons` shows which sessions are here, and their real timeouts.
    allowed = [word.strip() for word in own.get(WHITELIST, "srvr").split(",") if word.strip()]
    if not {"*", "cons"} & set(allowed):
        settings[WHITELIST] = ",".join([*allowed, "cons"])
    # Each foreign session expires after the promotion, as one transaction that lists all its ephemeral znodes.
    # A server stops at one that is larger than its buffer (ZOOKEEPER-4306). Clients' requests keep their limit.
    if whole_number(own, _EXTRA_BUFFER, 0) < _LARGEST_TRANSACTION:
        settings[_EXTRA_BUFFER] = str(_LARGEST_TRANSACTION)
    # Our server line names the host, where the user's may have had 0.0.0.0.
    if listens_everywhere(own):
        settings["quorumListenOnAllIPs"] = "true"
    # A standalone server's config may lack these, and the client port may sit in a line that we replace.
    required = {"initLimit": "10", "syncLimit": str(DEFAULT_SYNC_LIMIT), PURGE_INTERVAL: HOURLY}
    for key, client in zip(("clientPort", "secureClientPort"), ports):
        if client:
            required[key] = str(client.port)
        if client and not is_wildcard(client.host):
            required[f"{key}Address"] = client.host
    settings.update({key: value for key, value in required.items() if key not in own})
    return settings


def diff(before: Properties, after: Properties) -> dict[str, str]:
    """For --diff, with only the settings that differ, which are ours: the lines around them may hold passwords."""

    def lines(shown: dict[str, str], other: dict[str, str]) -> str:
        return "".join(format_line(key, value) + "\n" for key, value in shown.items() if other.get(key) != value)

    return {"before": lines(before.values, after.values), "after": lines(after.values, before.values)}
