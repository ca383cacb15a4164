"""A dest's zoo.cfg in each of its forms, and the user's own settings beneath ours."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

from .._core.properties import Properties
from .._host import files
from .._host.journal import Event, newest
from .._zookeeper.ensemble import Server, members
from . import setup, zoo_cfg
from .server import Dest


class DestConfig:
    """Rests on the journal since this host's original files were backed up."""

    def __init__(self, dest: Dest) -> None:
        self._dest = dest
        events = dest.journal.events()
        began = newest(events, "backed_up", "restored")
        self.events = events[events.index(began) :] if began.get("event") == "backed_up" else []
        self.backup = self.last("backed_up")
        self.current = dest.config()

    def last(self, *names: str) -> Event:
        return newest(self.events, *names)

    def original(self) -> Properties:
        """The file with our edits undone, and everyone else's kept."""
        if not self.backup:
            return self.current
        backup = files.read_properties(Path(self.backup["config_backup"]))
        return self.current.reverted(backup, self._our_keys())

    def observer_settings(self, wanted: zoo_cfg.Observing) -> zoo_cfg.Edits:
        return zoo_cfg.observer_settings(self._own_settings(), self._dest.listeners, wanted)

    def participant_settings(self, servers: Sequence[Server]) -> zoo_cfg.Edits:
        return zoo_cfg.participant_settings(self._own_settings(), self._dest.listeners, servers)

    def having(self, settings: zoo_cfg.Edits) -> Properties:
        """The file with these settings of ours in place of any earlier ones."""
        own = self.original().values
        return self.current.edited({**{key: own.get(key) for key in self._our_keys()}, **settings})

    def _own_settings(self) -> dict[str, str]:
        own = self.original().values
        # A whitelist in the file would replace the one that a JVM flag gives.
        if flag := self.backup.get("whitelist_flag"):
            own.setdefault(zoo_cfg.WHITELIST, flag)
        own[zoo_cfg.LEADER_SERVES] = setup.option(own, self._dest.install.process(), zoo_cfg.LEADER_SERVES)
        return own

    def _our_keys(self) -> list[str]:
        written = [key for event in self.events for key in event.get("settings", ())]
        if self.current.values.get(zoo_cfg.PURGE_INTERVAL) != zoo_cfg.HOURLY:
            written = [key for key in written if key != zoo_cfg.PURGE_INTERVAL]
        return [*written, *filter(zoo_cfg.is_membership, self.current.values)]


def is_observer_form(config: Properties, server_id: int | None) -> bool:
    own_line = members(config.values).get(server_id or -1)
    return own_line is not None and not own_line.votes


def is_voter(dest: Dest) -> bool:
    """By its config, whatever runs."""
    return not is_observer_form(dest.config(), dest.myid())
