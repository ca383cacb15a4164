"""Whether a run was asked for in a way that can be carried out whole."""

from __future__ import annotations

import difflib
from typing import Collection, Iterable, Iterator, Mapping, Sequence

from .._core.errors import some_of
from .settings import Settings

TAGS = ("status", "preflight", "phase1", "rehearse", "phase2", "phase3", "verify", "rollback", "cleanup", "report")
# For these, the hosts are also checked for fitness, and their ports are tried.
PREPARING_TAGS = {"preflight", "phase1", "rehearse", "phase2"}
CHANGING_TAGS = ("phase1", "rehearse", "phase2", "phase3", "rollback", "cleanup")


def tag_problems(tags: Collection[str], skipped: Collection[str]) -> Iterator[str]:
    # Ansible passes "all" when no tags are given.
    for tag in sorted(set(tags) - {*TAGS, "all"}):
        yield f"There is no tag {tag!r}.{suggestion(tag, TAGS)} The tags are {', '.join(TAGS)}."
    if skipped:
        yield "Leave out --skip-tags: name what should run with --tags."
    if "rollback" in tags and set(tags) & set(CHANGING_TAGS) != {"rollback"}:
        yield "Run rollback by itself: it undoes what the other tags do."
    if "report" in tags and set(tags) & set(CHANGING_TAGS):
        yield "Run report afterwards, by itself: it reads the journals as a run begins."


def host_problems(names: Settings, groups: Mapping[str, Sequence[str]], in_play: Collection[str]) -> Iterator[str]:
    dest, source = names.dest_group, names.source_group
    for group in (dest, names.broker_group):
        if not groups.get(group):
            yield f"The inventory has no hosts in the group {group}.{suggestion(group, set(groups) - {group})}"
        elif left_out := [host for host in groups[group] if host not in in_play]:
            yield f"--limit leaves out {some_of(left_out)}. Every run needs all of {group}: leave out --limit."
    if both := sorted(set(groups.get(dest, ())) & set(groups.get(source, ()))):
        yield f"{some_of(both)} cannot be in both {dest} and {source}. The dest needs hosts of its own."


def suggestion(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" The nearest is {close[0]}." if close else ""
