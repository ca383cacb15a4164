"""The settings that make a dest an observer of the source, or a voter of its own ensemble."""

from __future__ import annotations

from typing import Dict, Mapping, Optional, Sequence, TypedDict

from .endpoints import Endpoint
from .ensemble import Server, is_wildcard, members, server_line
from .properties import is_true, whole_number

# None takes a key out of the file.
Settings = Dict[str, Optional[str]]

WHITELIST = "4lw.commands.whitelist"

_DEFAULT_TICK_MS = 3000
_MEMBERSHIP_PREFIXES = ("server.", "group.", "weight.")
_MEMBERSHIP_KEYS = ("peerType", "version", "dynamicConfigFile", "observerMasterPort")


class Observing(TypedDict):
    """All that the observer form depends on, beside the user's own settings."""

    server: Server
    source_servers: list[Server]
    source_version: str
    session_timeout_ms: int | None


def is_membership(key: str) -> bool:
    return key.startswith(_MEMBERSHIP_PREFIXES) or key in _MEMBERSHIP_KEYS


def observer_settings(own: Mapping[str, str], client: Endpoint | None, wanted: Observing) -> Settings:
    """`own` holds the user's settings, and `client` is where the server listens for clients without TLS."""
    settings = _quorum_settings(own, client)
    settings.update(server_line(server, "participant") for server in wanted["source_servers"])
    settings.update([server_line(wanted["server"], "observer")], peerType="observer")
    if len(wanted["source_servers"]) == 1:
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


def participant_settings(own: Mapping[str, str], client: Endpoint | None, servers: Sequence[Server]) -> Settings:
    settings = _quorum_settings(own, client)
    settings.update(server_line(server, "participant") for server in servers)
    return settings


def session_limits(settings: Mapping[str, str]) -> tuple[int, int]:
    """The shortest and the longest session timeout that a server grants, in milliseconds."""
    tick = whole_number(settings, "tickTime", _DEFAULT_TICK_MS)
    shortest, longest = (whole_number(settings, key, -1) for key in ("minSessionTimeout", "maxSessionTimeout"))
    return shortest if shortest > 0 else 2 * tick, longest if longest > 0 else 20 * tick


def listens_everywhere(own: Mapping[str, str]) -> bool:
    """For a host that cannot bind the address at which the others reach it, as behind NAT."""
    return is_true(own, "quorumListenOnAllIPs") or any(is_wildcard(m.server["host"]) for m in members(own).values())


def drift(written: Settings, actual: Mapping[str, str]) -> list[str]:
    """The keys that someone else has changed since we wrote them, or added to the membership."""
    keys = {*written, *filter(is_membership, actual)}
    return sorted(key for key in keys if actual.get(key) != written.get(key))


def _quorum_settings(own: Mapping[str, str], client: Endpoint | None) -> Settings:
    settings: Settings = dict.fromkeys(filter(is_membership, own))
    # With reconfig on, a reconfig of the source would rewrite this file.
    settings["reconfigEnabled"] = "false"
    # A local session that cannot be upgraded can hold no ephemeral znode, so no broker could register.
    if is_true(own, "localSessionsEnabled") and not is_true(own, "localSessionsUpgradingEnabled"):
        settings["localSessionsEnabled"] = "false"
    # The default back-off keeps a server away for up to a minute after its leader is back.
    settings["fastleader.maxNotificationInterval"] = "500"
    # `cons` shows which sessions are here, and their real timeouts.
    allowed = own.get(WHITELIST, "srvr").replace(",", " ").split()
    if not {"*", "cons"} & set(allowed):
        settings[WHITELIST] = ",".join([*allowed, "cons"])
    # Our server line names the host, where the user's may have had 0.0.0.0.
    if listens_everywhere(own):
        settings["quorumListenOnAllIPs"] = "true"
    # A standalone server's config may lack these, and the client port may sit in a line that we replace.
    required = {"initLimit": "10", "syncLimit": "5"}
    if client:
        required["clientPort"] = str(client.port)
    if client and not is_wildcard(client.host):
        required["clientPortAddress"] = client.host
    settings.update({key: value for key, value in required.items() if key not in own})
    return settings
