"""Ansible's side of a step: it makes the `Run`, carries its calls to the host, and reports how it ended."""

from __future__ import annotations

import itertools
import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Iterator, Sequence

from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.module_utils.common.yaml import yaml_load
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._core.archive import LIBRARY, zipped
from ..module_utils._core.errors import MigrationError
from ..module_utils._run.run import CHANGED, Result, Run, Unreachable
from . import _credentials, _renewals, _variables

_MODULE = "kafka_ops.zk_migration.migration_step"
# Longer than a slice of a wait, which has more to say.
_HEARTBEAT_SECONDS = 15
# Made once, before Ansible forks for each task.
_LIBRARY_ZIP = zipped(LIBRARY)


class StepAction(ActionBase):  # type: ignore[misc]
    def step(self, run: Run, task_vars: dict[str, Any]) -> Result | None:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        # Without pipelining, Ansible writes each call to a file on the host, with any passwords in it.
        self._connection._shell.set_option("remote_tmp", "/dev/shm")
        self._task_vars: dict[str, Any] = task_vars or {}
        self._discovered: Result = {}
        try:
            run = self._new_run(self._task_vars)
            result = {"changed": False, **(self.step(run, self._task_vars) or {})}
            if result["changed"] and not run.check_mode:
                run.share(CHANGED, None)
        except Unreachable as error:
            raise error.__cause__ or error from None
        except (MigrationError, OSError, AnsibleError) as error:
            result = {"changed": False, "failed": True, "msg": str(error)}
        return {**self._discovered, **result}

    def options(self, documentation: str, **rules: Any) -> dict[str, Any]:
        """The task's options, checked by the module's own documentation."""
        spec = yaml_load(documentation.replace("suboptions:", "options:"))["options"]
        return _variables.validated(spec, self._task.args, **rules)

    def _new_run(self, task_vars: dict[str, Any]) -> Run:
        settings = _variables.settings(task_vars, self._templar.template)
        self._host = str(self._task.delegate_to or task_vars["inventory_hostname"])
        return Run(
            host=self._host,
            play_hosts=list(task_vars["ansible_play_batch"]),
            groups=task_vars["groups"],
            tags=set(task_vars.get("ansible_run_tags", ())),
            skipped_tags=task_vars.get("ansible_skip_tags", ()),
            check_mode=bool(self._task.check_mode),
            forks=task_vars["ansible_forks"],
            settings=settings,
            # At once, as plain text, under any callback and in AWX.
            say=Display().display,
            credentials=partial(_credentials.gather, settings, self._loader),
            send=self._send,
            keep_renewing=partial(_renewals.keep_up, self._low_level_execute_command),
            notes=Path(constants.DEFAULT_LOCAL_TMP, "zk_migration"),
        )

    def _send(self, handover: str, archives: Sequence[str]) -> dict[str, Any]:
        arguments = {"handover": handover, "archives": [*archives, _LIBRARY_ZIP]}
        try:
            with self._heartbeat(self._host):
                answer: Result = self._execute_module(_MODULE, arguments, task_vars=self._task_vars)
            self._remove_tmp_path(self._connection._shell.tmpdir)
        except AnsibleConnectionFailure as error:
            # Or Ansible would go back for that directory.
            self._connection._shell.tmpdir = None
            Display().display(f"[{self._host}] cannot be reached")
            raise Unreachable("Ansible cannot reach it. Bring it back.") from error
        except AnsibleError as error:
            raise MigrationError(str(error)) from None
        # The host's Python, which each later task would otherwise look for again.
        self._discovered.update({key: answer[key] for key in ("ansible_facts",) if key in answer})
        if "value" not in answer:
            raise MigrationError(
                f"{answer.get('msg') or answer['exception']} {answer.get('module_stderr', '')}".strip()
            )
        return answer

    @contextmanager
    def _heartbeat(self, host: str) -> Iterator[None]:
        answered = threading.Event()

        def beat() -> None:
            for seconds in itertools.count(_HEARTBEAT_SECONDS, _HEARTBEAT_SECONDS):
                if answered.wait(_HEARTBEAT_SECONDS):
                    return
                Display().display(f"[{host}] at work for {seconds} s")

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            answered.set()
