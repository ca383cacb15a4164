"""Starting and stopping a server: a systemd unit, a SysV script, or the user's own commands."""

from __future__ import annotations

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from . import commands, systemd

STOP_COMMAND = "The stop command"

_UNIT_STOP_SECONDS = 600


def exists(name: str) -> bool:
    if systemd.is_running():
        return systemd.unit_property(name, "LoadState") == "loaded"
    return os.path.isfile(_init_script(name))


@dataclass(frozen=True)
class Service:
    name: str | None = None
    start_command: str | None = None
    stop_command: str | None = None

    @property
    def is_unit(self) -> bool:
        return not self.start_command and systemd.is_running()

    def begin_start(self) -> commands.Command:
        if not self.is_unit:
            shell = [*systemd.own_scope("Server started by kafka_ops.zk_migration"), "/bin/sh"]
            return commands.Command(shell, label="The start command", stdin=self._script("start", self.start_command))
        # A SysV script's unit stays active when its JVM has died, and "start" would then do nothing.
        # Not "restart", which would restart the units that require this one.
        self._stop_unit().finish(_UNIT_STOP_SECONDS)
        return self._systemctl("start")

    def forget_failures(self) -> None:
        """After a few failed starts systemd refuses more, whatever has been mended since."""
        self._systemctl("reset-failed").finish()

    def unit_property(self, key: str) -> str:
        """Empty for a service that is no unit."""
        return systemd.unit_property(str(self.name), key) if self.is_unit else ""

    def stop_limit(self) -> str | None:
        limit = self.unit_property("TimeoutStopUSec")
        return None if limit in ("", "0", "infinity") else limit

    def is_starting(self) -> bool:
        """Whether its unit runs anything, such as a script that has yet to launch the JVM."""
        return self.unit_property("SubState").startswith(("start", "running"))

    def begin_stop(self, status_file: Path | None = None) -> commands.Command:
        """A unit's command ends at once. A script may outlast this call, so it can leave its status in a file."""
        if self.is_unit:
            return self._stop_unit("--no-block")
        script, scope = self._script("stop", self.stop_command), []
        if status_file:
            scope = systemd.own_scope("Stop by kafka_ops.zk_migration")
            script += f"; status=$?; echo $status > {shlex.quote(str(status_file))}; exit $status"
        return commands.Command([*scope, "/bin/sh"], label=STOP_COMMAND, stdin=script)

    def starts_on_boot(self) -> bool | None:
        """None for the user's own commands."""
        if not self.name:
            return None
        if self.is_unit:
            [unit] = systemd.show([self.name], "UnitFileState", "WantedBy")
            if unit["UnitFileState"] == "enabled" or "multi-user.target" in unit["WantedBy"].split():
                return True
        return any(link.name[3:] == self.name for link in Path("/etc").glob("rc[2-5].d/S*"))

    def linked_file(self) -> str | None:
        """The unit's file, if systemd has it through a link, which `systemctl disable` removes too."""
        is_linked = self.unit_property("UnitFileState") == "linked"
        return os.path.realpath(self.unit_property("FragmentPath")) if is_linked else None

    def enable(self) -> None:
        if not self.is_unit:
            self._set_runlevels(is_on=True)
            return
        self._systemctl("enable").finish()
        if not self.starts_on_boot():
            # Its file has no [Install] section.
            commands.run("systemctl", "add-wants", "multi-user.target", "--", str(self.name))

    def disable(self, linked_file: str | None) -> None:
        if not self.starts_on_boot():
            return
        if not self.is_unit:
            self._set_runlevels(is_on=False)
            return
        self._systemctl("disable").finish()
        if linked_file:
            commands.run("systemctl", "link", "--", linked_file)

    def _set_runlevels(self, *, is_on: bool) -> None:
        if os.path.exists("/usr/sbin/update-rc.d"):
            for verb in ("defaults", "enable" if is_on else "disable"):
                commands.run("update-rc.d", str(self.name), verb)
        else:
            commands.run("chkconfig", str(self.name), "on" if is_on else "off")

    def _stop_unit(self, *flags: str) -> commands.Command:
        # The units that require this one keep running: one of them may be a broker.
        return self._systemctl("stop", "--job-mode=ignore-dependencies", *flags)

    def _systemctl(self, verb: str, *flags: str) -> commands.Command:
        return commands.Command(["systemctl", verb, *flags, "--", str(self.name)])

    def _script(self, verb: str, own: str | None) -> str:
        """For a shell's stdin, which keeps the command out of the list of processes and the system's log."""
        return f"(eval {shlex.quote(own or shlex.join([_init_script(str(self.name)), verb]))}) < /dev/null"


def _init_script(name: str) -> str:
    return f"/etc/init.d/{name}"
