"""What a step, the controller's half of one task, works with."""

from __future__ import annotations

import shutil
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, Collection, Dict, Generic, Mapping, Sequence, TypeVar, cast
from urllib.parse import quote, unquote

from .._core.errors import MigrationError
from .._host import files
from .._zookeeper.access import Access
from .handover import Call, decode, encode
from .settings import Settings

if TYPE_CHECKING:
    from typing import ParamSpec

    P = ParamSpec("P")

T = TypeVar("T")
# What a step gives Ansible: `changed`, `diff`, and any values for a later task to look up.
Result = Dict[str, Any]

_FRESH_SECONDS = 10
_LEFT_OUT = "--limit or an earlier error left it out."
_WHOLE_RUN = "the whole run"


class Unreachable(MigrationError):
    """A step that can do without the host catches this. Any other lets Ansible report it."""


@dataclass(frozen=True)
class Note(Generic[T]):
    """Something that one step leaves for later ones in the same run: for each host, or for the whole run."""

    name: str


# The id under which this run works on each dest.
LOCKS: Note[str] = Note("locks")
# Each host's own, for a step that another host's task takes there.
STATE_DIRS: Note[str] = Note("state-dirs")
# When a step last changed something.
CHANGED: Note[None] = Note("changed")


@dataclass
class Run:
    host: str  # on which calls are made
    play_hosts: Sequence[str]  # of the current batch
    groups: Mapping[str, Sequence[str]]
    tags: set[str]
    skipped_tags: Collection[str]
    check_mode: bool
    forks: int
    settings: Settings
    say: Callable[[str], None]
    credentials: Callable[[], tuple[Access, str]]  # with kazoo, zipped
    send: Callable[[str, Sequence[str]], dict[str, Any]]  # a call, with any zipped packages that it needs
    keep_renewing: Callable[[str], None]  # the lock on this host, under this id
    notes: Path  # Ansible removes it as the playbook ends
    is_last_call: bool = False  # on this host, which lets go of the lock
    progress: Callable[[], str] = str  # what to say before each word of a wait

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a function of module_utils on the host, as often as it takes to end its wait."""
        return cast(T, self._finish(Call(function, args, kwargs)))

    def call_zookeeper(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """The same for one that talks to ZooKeeper, and so needs the user's credentials and kazoo."""
        access, kazoo = self.credentials()
        return cast(T, self._finish(Call(function, args, kwargs, access), kazoo))

    def keep(self, note: Note[T], value: T) -> None:
        """For this host."""
        self._write(note, self.host, value)

    def kept(self, note: Note[T]) -> dict[str, T]:
        """By host."""
        return {unquote(path.name): decode(path.read_text()) for path in sorted((self.notes / note.name).glob("[!.]*"))}

    def answers(self, note: Note[T | str], group: str) -> tuple[dict[str, T], dict[str, str]]:
        """What the hosts of a group kept with `or_problem`: the facts of some, and the problems of the others."""
        kept = self.kept(note)
        each = [(host, kept.get(host, _LEFT_OUT)) for host in self.groups.get(group, ())]
        facts = {host: answer for host, answer in each if not isinstance(answer, str)}
        return facts, {host: answer for host, answer in each if isinstance(answer, str)}

    def own(self, note: Note[T]) -> T | None:
        return cast("T | None", _read(self._path(note, self.host)))

    def share(self, note: Note[T], value: T) -> None:
        """For the whole run."""
        self._write(note, _WHOLE_RUN, value)

    def shared(self, note: Note[T]) -> T:
        return cast(T, self.shared_if_any(note))

    def shared_if_any(self, note: Note[T]) -> T | None:
        return cast("T | None", _read(self._path(note, _WHOLE_RUN)))

    def is_fresh(self, note: Note[T]) -> bool:
        """Whether this host's note was written a moment ago, and no step has changed anything since."""
        path, changed = self._path(note, self.host), self._path(CHANGED, _WHOLE_RUN)
        stale_before = max(time.time() - _FRESH_SECONDS, changed.stat().st_mtime if changed.exists() else 0)
        return path.exists() and path.stat().st_mtime > stale_before

    def forget(self, note: Note[Any] | None = None) -> None:
        """One note on every host, or all notes."""
        shutil.rmtree(self.notes / note.name if note else self.notes, ignore_errors=True)

    def _finish(self, call: Call, *archives: str) -> Any:
        call = replace(call, run_id=self.own(LOCKS), is_last=self.is_last_call)
        while True:
            answer = self.send(encode(call), archives)
            value = decode(answer["value"])
            if "waiting" not in answer:
                return value
            self.say(f"[{self.host}] {self.progress()}{answer['waiting']}")
            call = replace(call, args=tuple(value if type(arg) is type(value) else arg for arg in call.args))

    def _write(self, note: Note[T], owner: str, value: T) -> None:
        (self.notes / note.name).mkdir(parents=True, exist_ok=True)
        files.publish(self._path(note, owner), encode(value))

    def _path(self, note: Note[T], owner: str) -> Path:
        return self.notes / note.name / quote(owner, safe="")


def _read(path: Path) -> Any:
    return decode(path.read_text()) if path.exists() else None
