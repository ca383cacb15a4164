"""Whether a run was asked for in a way that can be carried out whole."""

from __future__ import annotations

import difflib
from typing import Collection, Iterable, Iterator, Mapping, NamedTuple, Sequence

from .wording import some_of

TAGS = ("status", "preflight", "phase1", "phase2", "phase3", "verify", "rollback", "cleanup", "report")
CHANGING_TAGS = ("phase1", "phase2", "phase3", "rollback", "cleanup")
VARIABLE_PREFIX = "zk_migration_"

_GROUP_VARIABLES = ("zk_migration_dest_group", "zk_migration_broker_group")


class Groups(NamedTuple):
    dest: str
    broker: str
    source: str


def tag_problems(tags: Collection[str], skipped: Collection[str]) -> Iterator[str]:
    # Ansible passes "all" when no tags are given.
    for tag in sorted(set(tags) - {*TAGS, "all"}):
        yield f"There is no tag {tag!r}.{_suggestion(tag, TAGS)} The tags are {', '.join(TAGS)}."
    if skipped:
        yield "Leave out --skip-tags: name what should run with --tags."
    if "rollback" in tags and set(tags) & set(CHANGING_TAGS) != {"rollback"}:
        yield "Run rollback by itself: it undoes what the other tags do."
    if "report" in tags and set(tags) & set(CHANGING_TAGS):
        yield "Run report afterwards, by itself: it reads the journals as a run begins."


def host_problems(names: Groups, groups: Mapping[str, Sequence[str]], in_play: Collection[str]) -> Iterator[str]:
    for group in (names.dest, names.broker):
        if not groups.get(group):
            yield f"The inventory has no hosts in the group {group}.{_suggestion(group, set(groups) - {group})}"
        elif left_out := [host for host in groups[group] if host not in in_play]:
            yield f"--limit leaves out {some_of(left_out)}. Every run needs all of {group}: leave out --limit."
    if both := sorted(set(groups.get(names.dest, ())) & set(groups.get(names.source, ()))):
        yield f"{some_of(both)} cannot be in both {names.dest} and {names.source}. The dest needs hosts of its own."


def variable_problems(used: Collection[str], known: Collection[str], extra: Collection[str]) -> Iterator[str]:
    for name in _GROUP_VARIABLES:
        if name in used and name not in extra:
            yield f"Give {name} with -e: a play picks its hosts before it reads the inventory's variables."
    for name in sorted({name for name in used if name.startswith(VARIABLE_PREFIX)} - set(known)):
        yield f"There is no variable {name}.{_suggestion(name, known)} docs/variables.md lists them."


def _suggestion(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" The nearest is {close[0]}." if close else ""
