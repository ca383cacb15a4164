"""Starting and stopping a server: a systemd unit, a SysV script, or the user's own commands."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from .._model.errors import MigrationError
from . import commands
from .commands import Command


def has_systemd() -> bool:
    return os.path.isdir("/run/systemd/system")


def exists(name: str) -> bool:
    return unit_property(name, "LoadState") == "loaded" if has_systemd() else os.path.isfile(_script(name))


def unit_property(name: str, key: str) -> str:
    return commands.run("systemctl", "show", f"--property={key}", "--", name).partition("=")[2].strip()


@dataclass(frozen=True)
class Service:
    name: str | None = None
    start_command: str | None = None
    stop_command: str | None = None

    @property
    def is_unit(self) -> bool:
        return not self.start_command and has_systemd()

    def start(self) -> None:
        try:
            # A SysV script's unit stays active when its JVM has died, and "start" would then do nothing.
            self._command("restart" if self.is_unit else "start", self.start_command).finish()
        except MigrationError:
            if not self.is_unit:
                raise
            # After a few failed starts systemd refuses more, whatever has been mended since.
            commands.run("systemctl", "reset-failed", "--", str(self.name))
            self._command("start", None).finish()

    def starts_on_boot(self) -> bool | None:
        """None for the user's own commands."""
        if not self.name:
            return None
        is_enabled = has_systemd() and unit_property(self.name, "UnitFileState") == "enabled"
        return is_enabled or any(link.name[3:] == self.name for link in Path("/etc").glob("rc[2-5].d/S*"))

    def begin_stop(self) -> Command:
        """Ask for a stop. A unit's command ends at once; a script may wait for the process, or not."""
        return self._command("stop", self.stop_command, "--no-block")

    def _command(self, verb: str, own: str | None, *systemctl_flags: str) -> Command:
        if own:
            # Its text stays out of messages: it may carry a password.
            return Command(["/bin/sh", "-c", own], label=f"The {verb} command")
        if self.is_unit:
            return Command(["systemctl", verb, *systemctl_flags, "--", str(self.name)])
        return Command([_script(str(self.name)), verb])


def _script(name: str) -> str:
    return f"/etc/init.d/{name}"
