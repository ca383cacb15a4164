"""What every module does around its one call, and the options that several share."""

from __future__ import annotations

import base64
import json
import sys
from contextlib import ExitStack
from tempfile import NamedTemporaryFile
from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from ._host import run_lock
from ._host.journal import DEFAULT_STATE_DIR
from ._host.waiting import StillWaiting
from ._model.errors import MigrationError

# Each has a doc fragment of the same name.
STATE_DIR: dict[str, Any] = {"state_dir": {"type": "path", "default": DEFAULT_STATE_DIR}}
INSTALL: dict[str, Any] = {
    **STATE_DIR,
    "config": {"type": "path"},
    "service": {"type": "str"},
    "start_command": {"type": "str"},
    "stop_command": {"type": "str"},
}
RUN_ID: dict[str, Any] = {"run_id": {"type": "str"}}
# One string: no_log on each password would blot it out of the result, and a password may be "kafka".
ACCESS: dict[str, Any] = {"access": {"type": "str", "no_log": True}}
KAZOO: dict[str, Any] = {**ACCESS, "kazoo_zip": {"type": "str", "no_log": True}}
BOTH_ENSEMBLES: dict[str, Any] = {
    "source": {"type": "list", "elements": "str", "required": True},
    "dests": {"type": "list", "elements": "str", "required": True},
    "chroot": {"type": "str", "default": ""},
}
RESUME: dict[str, Any] = {"resume": {"type": "dict", "default": {}}}


class _DiscreetModule(AnsibleModule):  # type: ignore[misc]
    """Ansible would write the arguments to the system's log, and return them. A start command may carry a password."""

    def log(self, msg: str, log_args: object = None) -> None:
        pass

    def exit_json(self, **result: Any) -> None:
        super().exit_json(**result, invocation={})

    def fail_json(self, msg: str, **result: Any) -> None:
        super().fail_json(msg, **{**result, "invocation": {}})


def run_module(call: Callable[[AnsibleModule], dict[str, Any]], argument_spec: dict[str, Any], **rules: Any) -> None:
    """Parse the arguments, make the call, and turn its result or its refusal into Ansible's."""
    module = _DiscreetModule(argument_spec=argument_spec, supports_check_mode=True, **rules)
    run_id = None if module.check_mode else module.params.get("run_id")
    try:
        with ExitStack() as stack:
            if credentials := module.params.get("access"):
                # Here, to spare the roll's many short calls the import of ssl.
                from ._host import access

                access.use(access.Access(**json.loads(credentials)))
            if kazoo_zip := module.params.get("kazoo_zip"):
                archive = stack.enter_context(NamedTemporaryFile(suffix=".zip", buffering=0))
                archive.write(base64.b64decode(kazoo_zip))
                sys.path.insert(0, archive.name)
            if run_id:
                stack.enter_context(run_lock.step(run_id))
            result = call(module)
    except StillWaiting as waiting:
        module.exit_json(changed=waiting.changed, waiting_for=str(waiting), resume=waiting.resume)
    except run_lock.HeldByAnother as error:
        module.fail_json(msg=str(error), is_held_by_another_run=True)
    except PermissionError as error:
        module.fail_json(msg=f"{error}. This needs root: add --become, or set ansible_become.")
    except (MigrationError, OSError) as error:
        module.fail_json(msg=str(error))
    else:
        module.exit_json(**{"changed": False, **result})
