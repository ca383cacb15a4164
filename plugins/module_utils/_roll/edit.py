"""The edit of server.properties that goes with a restart, and its undoing."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Mapping

from .._core.endpoints import AUTHORIZER_URL, CONNECT, ConnectString
from .._core.errors import MigrationError
from .._core.properties import Properties
from .._host import files
from .._host.install import Install
from .._host.journal import Event, Journal
from .._kafka.broker import Broker
from .._kafka.secrets import shown


@dataclass(frozen=True)
class Change:
    settings: Mapping[str, str | None]  # None removes a key
    revert: bool = False  # undo our edit of these keys; the values serve where there was none
    by_others: bool = False  # the user's own tasks make the edit

    def applied(self, current: Properties, journal: Journal) -> Properties:
        original = self._original(journal) if self.revert else None
        return current.reverted(original, self.settings) if original else current.edited(self.settings)

    def is_needed(self, install: Install) -> bool:
        if self.by_others:
            return not _agrees(Broker(install).settings, self.settings)
        current = files.read_properties(install.config)
        return self.applied(current, install.journal).values != current.values

    def make(self, install: Install, restarting: Event) -> None:
        """Journal first, so that no edit of ours is ever unrecorded."""
        current, backup = files.read_properties(install.config), Path(restarting["backup"])
        # A new command line shows only in the next process, and is checked then.
        in_file = {key: value for key, value in self.settings.items() if key not in restarting["overridden"]}
        if self.by_others and not _agrees(current.values, in_file):
            raise MigrationError(
                f"After zk_migration_roll_edit_tasks, {install.config} still lacks the wanted value of "
                f"{', '.join(in_file)}. Correct those tasks."
            )
        wanted = current if self.by_others else self.applied(current, install.journal)
        before = files.read_properties(backup).values
        if self.by_others and install.process() and _chroot(current.values) != _chroot(before):
            raise MigrationError(
                f"zk_migration_roll_edit_tasks changed the chroot in {install.config} from {_chroot(before) or '/'}. "
                "Correct those tasks."
            )
        if self.revert:
            install.journal.record("reverted", settings=shown(wanted.values, self.settings))
        elif self.settings:
            settings, previous = shown(wanted.values, in_file), shown(before, in_file)
            install.journal.record(
                "edited", settings=settings, previous=previous, keys=list(self.settings), backup=str(backup)
            )
        if bytes(wanted) != bytes(current):
            files.write(install.config, bytes(wanted))

    def _original(self, journal: Journal) -> Properties | None:
        """The config before our edit. Of several, the newest that leads where we are asked to go."""
        edits = [
            event
            for event in journal.events()
            if event["event"] == "edited" and set(self.settings) <= set(event["keys"])
        ]
        backups = [files.read_properties(path) for edit in edits if (path := Path(edit["backup"])).is_file()]
        fitting = [each for each in backups if _agrees(each.values, self.settings, loosely=True)]
        if fitting:
            return fitting[-1]
        # A broker may spell the same servers differently. A backup that has the edit in it is of no use.
        return next((each for each in backups if not _has_an_edit(each, edits, self.settings)), None)


def restore(install: Install) -> None:
    """Put back what this restart changed, and make the journal's last word on edits true again."""
    current, restarting = files.read_properties(install.config), install.journal.last("restarting")
    original = files.read_properties(Path(restarting["backup"]))
    keys = {*current.values, *original.values} if restarting["keys"] is None else restarting["keys"]
    restored = current.reverted(original, keys)
    if bytes(restored) != bytes(current):
        # Others may have edited it too since that backup.
        files.back_up(install.config, install.journal.directory / "backups")
        files.write(install.config, bytes(restored))
    install.journal.record("config_restored")
    if earlier := restarting["earlier_edit"]:
        install.journal.record("edited", **earlier)
    elif install.journal.last("edited"):
        install.journal.record("reverted", settings=shown(restored.values, restarting["keys"] or ()))


def connect_edits(journal: Journal) -> list[tuple[str, str, str]]:
    """Each change that we have made to a connect string, the oldest first: its key, its old value and its new one."""
    edits = (event for event in journal.events() if event["event"] == "edited")
    found = ((key, e["previous"].get(key), e["settings"].get(key)) for e in edits for key in (CONNECT, AUTHORIZER_URL))
    return list(filter(all, found))


def standing_edit(journal: Journal) -> dict[str, object] | None:
    last = journal.last("edited", "reverted")
    if last.get("event") != "edited":
        return None
    return {name: value for name, value in last.items() if name not in ("format", "time", "event")}


def _chroot(values: Mapping[str, str]) -> str:
    return ConnectString.parse(values[CONNECT]).chroot if values.get(CONNECT) else ""


def _has_an_edit(backup: Properties, edits: list[Event], keys: Iterable[str]) -> bool:
    return any(
        key in edit["settings"] and backup.values.get(key) == edit["settings"][key] for edit in edits for key in keys
    )


def _agrees(values: Mapping[str, str], settings: Mapping[str, str | None], *, loosely: bool = False) -> bool:
    def is_same(key: str, wanted: str | None) -> bool:
        if key in (CONNECT, AUTHORIZER_URL) and wanted and values.get(key):
            found, asked = (ConnectString.parse(text) for text in (values[key], wanted))
            servers, others = set(found.endpoints), set(asked.endpoints)
            return found.chroot == asked.chroot and (bool(servers & others) if loosely else servers == others)
        return values.get(key) == wanted

    return all(is_same(key, wanted) for key, wanted in settings.items())


def as_kafka_spells(settings: Mapping[str, object]) -> dict[str, str | None]:
    return {str(key): _spelt(value) for key, value in settings.items()}


def _spelt(value: object) -> str | None:
    """A YAML value as Kafka wants it written."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ",".join(map(str, value))
    return None if value is None else str(value).strip()
