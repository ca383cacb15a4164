"""Whether a ZooKeeper server that is not our observer belongs to an ensemble that someone uses."""

from __future__ import annotations

from .._core.endpoints import Endpoint
from .._host import network
from .._host.waiting import at_once, poll
from .._zookeeper import access, four_letters
from .._zookeeper.ensemble import Member
from . import zoo_cfg
from .server import Dest

# Probes, ours and others', count as connections too. A client stays.
_PROBE_SECONDS = 2


def reason(dest: Dest) -> str | None:
    """Why its data must stay where it is. A member with no client of its own still counts towards the quorum."""
    mode = dest.mode()
    if _has_clients(dest.local_endpoint):
        return "Its ZooKeeper has clients, so its data is in use. Move them away, or stop it if they do not matter."
    if mode == "standalone" or not (mode or _is_listed(dest)):
        return None
    peers = [member for member in dest.members.values() if member != dest.own_line]
    cause = next(filter(None, at_once(lambda peer: _objection(dest, peer, is_serving=bool(mode)), peers)), None)
    return cause and (
        f"It is a member of another ensemble, and {cause}. The dest needs hosts of its own. If this one has left "
        f"that ensemble, stop its ZooKeeper and take the server lines out of {dest.install.config}."
    )


def _is_listed(dest: Dest) -> bool:
    """A config that was only copied from another ensemble has no line for this host."""
    own = dest.own_line
    return own is not None and (zoo_cfg.listens_everywhere(dest.config().values) or network.is_here(own.server["host"]))


def _objection(dest: Dest, peer: Member, *, is_serving: bool) -> str | None:
    endpoint = peer.client_endpoint(dest.listens_on.port, uses_tls=access.current().uses_tls)
    answer = four_letters.srvr(endpoint)
    if answer and answer["mode"] == "observer" and peer.votes:
        return None  # It has left this ensemble, as a dest does in phase 1.
    if answer:
        return f"{endpoint} has clients" if _has_clients(endpoint) else None
    election = Endpoint(peer.server["host"], peer.server["election_port"])
    if is_serving and network.connection_error(endpoint) and not network.connection_error(election):
        return f"{endpoint} cannot be asked whether it has clients. Open that port"
    return None


def _has_clients(endpoint: Endpoint) -> bool:
    return not poll(lambda: not (now := four_letters.srvr(endpoint)) or now["clients"] == 0, _PROBE_SECONDS, 0.1)
