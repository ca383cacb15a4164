"""Configuration management that could rewrite our configs behind our back."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Iterable, Iterator, Mapping

from . import processes, systemd

_AGENTS = {
    "Puppet": re.compile(r"\bpuppet\S*\s+(-\S+\s+)*(agent|apply)\b|\bpuppet\S*\.timer\b"),
    "Chef": re.compile(r"\b(chef|cinc)-(client|solo)\b"),
    "Salt": re.compile(r"\bsalt-(minion|call)\b"),
    "CFEngine": re.compile(r"\bcf-(agent|execd)\b"),
    "ansible-pull": re.compile(r"\bansible-pull\b"),
}
_SCHEDULES = ("etc/crontab", "etc/anacrontab", "etc/cron.*/*", "var/spool/cron/*", "var/spool/cron/crontabs/*")
_PUPPET_DISABLED = (
    "/opt/puppetlabs/puppet/cache/state/agent_disabled.lock",
    "/var/cache/puppet/state/agent_disabled.lock",
    "/var/lib/puppet/state/agent_disabled.lock",
)
_SEARCH_PATH = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin")
_WRAPPERS_DEEP = 3
_LONGEST_SCRIPT = 64 << 10


def active() -> list[str]:
    """The agents that run now, or that cron or a systemd timer will run, by themselves or through scripts."""
    schedules = [path for pattern in _SCHEDULES for path in Path("/").glob(pattern) if path.is_file()]
    running = [" ".join(process.argv[:3]) for process in processes.running()]
    found = named_in([*running, *map(_code_in, schedules), *_timers()])
    return [name for name in found if name != "Puppet" or not any(map(os.path.exists, _PUPPET_DISABLED))]


def named_in(commands: Iterable[str]) -> list[str]:
    text = newest = "\n".join(commands)
    installed = {
        name: Path(place, name) for place in _SEARCH_PATH[::-1] if os.path.isdir(place) for name in os.listdir(place)
    }
    followed: set[str] = set()
    for _ in range(_WRAPPERS_DEEP):
        words = set(re.findall(r"[\w/][\w./+-]*", newest)) - followed
        followed |= words
        newest = "\n".join(map(_code_in, _shell_scripts(words, installed)))
        text += "\n" + newest
    return [name for name, pattern in _AGENTS.items() if pattern.search(text)]


def _timers() -> list[str]:
    """The name of each timer that runs or is enabled, whatever wants it, and the commands that it starts."""
    if not systemd.is_running():
        return []
    enabled = {link.name for link in Path("/etc/systemd/system").glob("*/*.timer")}
    timers = [
        timer
        for timer in systemd.show(["*.timer", *enabled], "Id", "ActiveState", "Triggers")
        if timer["Id"] in enabled or timer["ActiveState"] == "active"
    ]
    services = systemd.show(
        {name for timer in timers for name in timer["Triggers"].split()}, "ExecStart", "ExecStartPre"
    )
    return [*(timer["Id"] for timer in timers), *(command for unit in services for command in unit.values())]


def _shell_scripts(words: Iterable[str], installed: Mapping[str, Path]) -> Iterator[Path]:
    for path in filter(None, (Path(word) if word.startswith("/") else installed.get(word) for word in words)):
        with suppress(OSError):
            # The size also rules out the files in /proc, reading some of which takes or blocks.
            if path.is_file() and 0 < path.stat().st_size < _LONGEST_SCRIPT:
                with path.open("rb") as file:
                    if path.suffix == ".sh" or re.match(rb"#!.*sh\b", file.readline(100)):
                        yield path


def _code_in(path: Path) -> str:
    return re.sub(r"(?<!\S)#.*", "", path.read_text(errors="replace"))
