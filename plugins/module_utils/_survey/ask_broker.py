"""What a broker's host can tell of it, beyond what the roll needs."""

from __future__ import annotations

from .._core.endpoints import AUTHORIZER_URL, CONNECT, ConnectString
from .._host import agents, network
from .._host.install import Install
from .._host.layouts import KAFKA, Overrides
from .._host.processes import require_root
from .._roll.edit import Change, connect_edits
from .._roll.report import BrokerReport, started_with
from .._roll.restart import Restart
from .._run.request import PREPARING_TAGS
from .._run.settings import Settings
from . import ports


class BrokerFacts(BrokerReport):
    def __init__(self, overrides: Overrides, settings: Settings, dests: ports.Ports, tags: set[str]) -> None:
        """`dests` are their client ports."""
        require_root()
        install = Install.discover(KAFKA, overrides)
        super().__init__(Restart(install, Change({}), settings))
        broker, last_edit = self._broker, install.journal.last("edited", "reverted")
        others = broker.other_connect_strings()
        self.addresses = network.addresses_of(ConnectString.parse(self.connect).endpoints)
        # Those beside zookeeper.connect that read as a connect string, each with where it leads from here.
        resolved = {key: (each, network.addresses_of(each.endpoints)) for key, each in others.items()}
        self.other_settings = {key: each for key, each in resolved.items() if each[1] or key == AUTHORIZER_URL}
        self.overridden = sorted(broker.overrides.keys() & {CONNECT, *others})  # by its command line
        self.started_with = started_with(broker, install.journal)
        self.edits = connect_edits(install.journal)
        self.journalled_connect = last_edit["settings"].get(CONNECT) if last_edit.get("event") == "edited" else None
        self.has_edit_tasks = bool(settings.roll_edit_tasks)
        self.session_timeout_ms, self.uses_tls = broker.session_timeout_ms, broker.uses_tls
        self.agents = agents.active()
        self.closed_ports = ports.closed(dests) if tags & PREPARING_TAGS else None
        process = broker.process if "cleanup" in tags else None
        self.connections = process.connections({each.port for each in dests}) if process else []
