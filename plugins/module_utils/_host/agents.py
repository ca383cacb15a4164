"""Configuration management that could rewrite our configs behind our back."""

from __future__ import annotations

import os
import re
from pathlib import Path

from . import processes

_AGENTS = {
    "Puppet": re.compile(r"\bpuppet:? (agent|apply)\b"),
    "Chef": re.compile(r"\b(chef|cinc)-client\b"),
    "Salt": re.compile(r"\bsalt-(minion|call)\b"),
}
_SCHEDULES = ("etc/crontab", "etc/cron.d/*", "var/spool/cron/root", "var/spool/cron/crontabs/root")
_PUPPET_DISABLED = (
    "/opt/puppetlabs/puppet/cache/state/agent_disabled.lock",
    "/var/cache/puppet/state/agent_disabled.lock",
    "/var/lib/puppet/state/agent_disabled.lock",
)


def active() -> list[str]:
    """The agents that run now, or that cron or a systemd timer will run."""
    commands = [" ".join(process.argv[:3]) for process in processes.running()]
    for schedule in (path for pattern in _SCHEDULES for path in Path("/").glob(pattern) if path.is_file()):
        commands += [line.partition("#")[0] for line in schedule.read_text(errors="replace").splitlines()]
    for timer in Path("/etc/systemd/system/timers.target.wants").glob("*.timer"):
        commands.append("puppet agent" if timer.name.startswith("puppet") else timer.name)
    found = [name for name, pattern in _AGENTS.items() if any(map(pattern.search, commands))]
    return [name for name in found if name != "Puppet" or not any(map(os.path.exists, _PUPPET_DISABLED))]
