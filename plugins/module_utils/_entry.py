"""What every module does around its one call."""

from __future__ import annotations

from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from ._model.errors import MigrationError


def run_module(
    call: Callable[[AnsibleModule], dict[str, Any]], argument_spec: dict[str, Any], **rules: Any
) -> None:
    """Parse the arguments, make the call, and turn its result or its refusal into Ansible's."""
    module = AnsibleModule(argument_spec=argument_spec, supports_check_mode=True, **rules)
    try:
        result = call(module)
    except (MigrationError, OSError) as error:
        module.fail_json(msg=str(error))
    else:
        module.exit_json(**{"changed": False, **result})
