"""The controller's half of a module: sends libraries along, and shows long waits as they go."""

from __future__ import annotations

import base64
import importlib.util
import io
import zipfile
from pathlib import Path
from typing import Any, Iterable

from ansible.errors import AnsibleActionFail, AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display


class RemoteAction(ActionBase):  # type: ignore[misc]
    """Runs the module of the same name until it no longer answers with `waiting_for`."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            result = self.perform(dict(self._task.args), task_vars or {})
            self._remove_tmp_path(self._connection._shell.tmpdir)
        except AnsibleConnectionFailure:
            if not self._task.ignore_unreachable:
                raise
            # Under any_errors_fatal, Ansible ends the play for an unreachable host even when told to ignore it.
            self.say(f"[{self._task.delegate_to or (task_vars or {})['inventory_hostname']}] cannot be reached")
            return {"skipped": True, "changed": False, "msg": "Ansible cannot reach it. Bring it back."}
        return result

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        """Override this to add to the arguments or to work on the result."""
        return self.call_module(args, task_vars)

    def call_module(self, args: dict[str, Any], task_vars: dict[str, Any], name: str | None = None) -> dict[str, Any]:
        changed = False
        while True:
            result: dict[str, Any] = self._execute_module(name, args, task_vars=task_vars)
            # -vvv would print it, and a start or stop command may carry a password.
            result.pop("invocation", None)
            changed = changed or result.get("changed", False)
            if "waiting_for" not in result:
                if summary := result.pop("summary", None):
                    self.say(summary)
                return {**result, "changed": changed}
            self.say(f"[{self._task.delegate_to or task_vars['inventory_hostname']}] {result['waiting_for']}")
            args = {**args, "resume": result["resume"]}

    def say(self, text: str) -> None:
        """Print at once, as plain text, under any callback and in AWX."""
        Display().display(text)

    def refuse(self, headline: str, reasons: Iterable[str]) -> dict[str, Any]:
        return {"failed": True, "changed": False, "msg": "\n".join([headline, *(f"- {r}" for r in reasons)])}


class KazooAction(RemoteAction):
    """For a module that opens sessions with ZooKeeper."""

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        return self.call_module({**args, "kazoo_zip": kazoo_zip()}, task_vars)


def kazoo_package() -> Path:
    spec = importlib.util.find_spec("kazoo")
    if spec is None or spec.origin is None:
        raise AnsibleActionFail("The controller lacks kazoo. Run, in Ansible's Python: pip install kazoo")
    return Path(spec.origin).parent


def kazoo_zip() -> str:
    """The controller's kazoo, as the module option of that name."""
    package = kazoo_package()
    sources = (path for path in package.rglob("*.py") if not path.parent.name.startswith("test"))
    return zipped((str(path.relative_to(package.parent)), path.read_bytes()) for path in sources)


def zipped(members: Iterable[tuple[str, bytes]]) -> str:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return base64.b64encode(buffer.getvalue()).decode()
