"""What a module does on its host, around the one function that it runs."""

from __future__ import annotations

import base64
import sys
from contextlib import ExitStack
from tempfile import NamedTemporaryFile
from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from .._core.errors import MigrationError
from .._host.waiting import StillWaiting
from . import lock
from .handover import PACKAGE, Call, decode, encode


class _DiscreetModule(AnsibleModule):  # type: ignore[misc]
    """Ansible would write the arguments to the system's log, and return them. A start command may carry a password."""

    def log(self, msg: str, log_args: object = None) -> None:
        pass

    def fail_json(self, msg: str, **result: Any) -> None:
        super().fail_json(msg, **{**result, "invocation": {}})


def run_module(work: Callable[[AnsibleModule], dict[str, Any]], argument_spec: dict[str, Any], **rules: Any) -> None:
    """Parse the arguments, do the work, and turn its result or its refusal into Ansible's."""
    module = _DiscreetModule(argument_spec=argument_spec, supports_check_mode=True, **rules)
    try:
        module.exit_json(**{"changed": False, **work(module)}, invocation={})
    except PermissionError as error:
        module.fail_json(msg=f"{error}. This needs root: add --become, or set ansible_become.")
    except (MigrationError, OSError) as error:
        module.fail_json(msg=str(error))


def answer(module: AnsibleModule) -> dict[str, Any]:
    """Make the call that the controller has handed over. The last of the archives is this library."""
    with ExitStack() as stack:
        for zipped in module.params["archives"]:
            archive = stack.enter_context(NamedTemporaryFile(suffix=".zip", dir="/dev/shm", buffering=0))
            archive.write(base64.b64decode(zipped))
            sys.path.insert(0, archive.name)
        _extend_library(archive.name)
        call: Call = decode(module.params["handover"], is_from_controller=True)
        if call.credentials:
            call.credentials.use()
        if call.run_id:
            stack.enter_context(lock.step(call.run_id))
            if call.is_last:
                lock.release(call.run_id)
        try:
            return {"value": encode(call.function(*call.args, **call.kwargs))}
        except StillWaiting as waiting:
            return {"value": encode(waiting.progress), "waiting": str(waiting)}


def _extend_library(archive: str) -> None:
    """Ansible has sent only what this file imports. To find all the rest, it would compile it, at each run."""
    for name, package in list(sys.modules.items()):
        if name.startswith(PACKAGE) and hasattr(package, "__path__"):
            package.__path__ = [f"{archive}/zk_migration{name[len(PACKAGE) :].replace('.', '/')}"]
