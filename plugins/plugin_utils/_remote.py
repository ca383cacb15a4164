"""The controller's half of a module: sends libraries along, and shows long waits as they go."""

from __future__ import annotations

import itertools
import json
import threading
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Iterable, Iterator

from ansible import constants
from ansible.errors import AnsibleActionFail, AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._host.access import Access
from . import _bundles, _credentials

# Longer than a slice of a wait, which has more to say.
_HEARTBEAT_SECONDS = 15


class RemoteAction(ActionBase):  # type: ignore[misc]
    """Runs the module of the same name until it no longer answers with `waiting_for`."""

    _access: Access | None = None

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        # Without pipelining, Ansible writes each call to a file on the host, with any passwords in it.
        self._connection._shell.set_option("remote_tmp", "/dev/shm")
        try:
            result = self.perform(dict(self._task.args), task_vars or {})
            self._remove_tmp_path(self._connection._shell.tmpdir)
        except AnsibleConnectionFailure:
            if not self._task.ignore_unreachable:
                raise
            # Under any_errors_fatal, Ansible ends the play for an unreachable host even when told to ignore it.
            self.say(f"[{self.host(task_vars or {})}] cannot be reached")
            return {"skipped": True, "changed": False, "msg": "Ansible cannot reach it. Bring it back."}
        except AnsibleError as error:
            # As a result, so that failed_when can pass over a host whose sudo is broken.
            return {"failed": True, "changed": False, "msg": str(error)}
        return result

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        """Override this to add to the arguments or to work on the result."""
        return self.call_module(args, task_vars)

    def luggage(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        """What goes along with each call, beside the task's own arguments."""
        return {}

    def call_module(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        changed, args = False, {**args, **self.luggage(task_vars)}
        while True:
            with self._heartbeat(self.host(task_vars)):
                result: dict[str, Any] = self._execute_module(module_args=args, task_vars=task_vars)
            changed = changed or result.get("changed", False)
            if "waiting_for" not in result:
                if summary := result.get("summary"):
                    self.say(summary)
                return {**result, "changed": changed}
            self.say(f"[{self.host(task_vars)}] {result['waiting_for']}")
            args = {**args, "resume": result["resume"]}

    def host(self, task_vars: dict[str, Any]) -> str:
        return str(self._task.delegate_to or task_vars["inventory_hostname"])

    def access(self, task_vars: dict[str, Any]) -> Access:
        if self._access is None:
            self._access = _credentials.gather(
                lambda name: self._templar.template(task_vars.get(name, "")), self._loader
            )
        return self._access

    def say(self, text: str) -> None:
        """Print at once, as plain text, under any callback and in AWX."""
        Display().display(text)

    def refuse(self, headline: str, reasons: Iterable[str]) -> dict[str, Any]:
        return {"failed": True, "changed": False, "msg": "\n".join([headline, *(f"- {r}" for r in reasons)])}

    @contextmanager
    def _heartbeat(self, host: str) -> Iterator[None]:
        answered = threading.Event()

        def beat() -> None:
            for seconds in itertools.count(_HEARTBEAT_SECONDS, _HEARTBEAT_SECONDS):
                if answered.wait(_HEARTBEAT_SECONDS):
                    return
                self.say(f"[{host}] at work for {seconds} s")

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            answered.set()


class ProbeAction(RemoteAction):
    """For a module that asks ZooKeeper its four-letter words."""

    def luggage(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        access = self.access(task_vars)
        if constants.DEFAULT_KEEP_REMOTE_FILES and (access.tls_cert or access.sasl_password or access.digest):
            raise AnsibleActionFail("ANSIBLE_KEEP_REMOTE_FILES would leave keys and passwords on the hosts. Unset it.")
        return {"access": json.dumps(asdict(access))}


class KazooAction(ProbeAction):
    """For a module that opens sessions with ZooKeeper."""

    def luggage(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        with_sasl = bool(self.access(task_vars).sasl_user)
        return {**super().luggage(task_vars), "kazoo_zip": _bundles.kazoo_zip(with_sasl=with_sasl)}
