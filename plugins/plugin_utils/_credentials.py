"""What travels with a call that talks to ZooKeeper: the user's credentials, and the controller's copy of kazoo."""

from __future__ import annotations

import importlib.util
import os
from dataclasses import fields
from pathlib import Path
from typing import Any, Mapping

from ansible import constants
from ansible.errors import AnsibleActionFail

from ..module_utils._core import versions
from ..module_utils._core.archive import zipped
from ..module_utils._run.settings import PREFIX, Settings
from ..module_utils._zookeeper.access import Access

_NEEDS = (
    ("tls_cert_file", "tls_ca_file"),
    ("tls_key_file", "tls_cert_file"),
    ("sasl_user", "sasl_password"),
    ("sasl_password", "sasl_user"),
)
_INSTALL = "Run, in Ansible's Python: pip install 'kazoo[sasl]>=2.11'"
_OLDEST_KAZOO = (2, 11)


def gather(settings: Settings, loader: Any) -> tuple[Access, str]:
    given = settings.with_secrets()
    for name, needed in _NEEDS:
        if given[name] and not given[needed]:
            raise AnsibleActionFail(f"{PREFIX}{name} needs {PREFIX}{needed} too. Set it.")
    if given["digest"] and ":" not in given["digest"]:
        raise AnsibleActionFail("Write zk_migration_digest as user:password.")
    # Each field has the variable of its name, or the content of the file that such a variable names.
    values = {**given, **{name: _pem(f"{name}_file", given, loader) for name in ("tls_ca", "tls_cert", "tls_key")}}
    access = Access(**{each.name: values[each.name] for each in fields(Access)})
    if constants.DEFAULT_KEEP_REMOTE_FILES and (access.tls_cert or access.sasl_password or access.digest):
        raise AnsibleActionFail("ANSIBLE_KEEP_REMOTE_FILES would leave keys and passwords on the hosts. Unset it.")
    return access, _kazoo_zip(with_sasl=bool(access.sasl_user))


def _pem(name: str, given: Mapping[str, Any], loader: Any) -> str:
    if not given[name]:
        return ""
    if not os.path.isfile(given[name]):
        # The value stays out of the message: it may be the key itself.
        raise AnsibleActionFail(f"{PREFIX}{name} is not the path of a file on the controller. Correct it.")
    # The loader opens a file that is in a vault.
    opened = loader.get_real_file(os.path.abspath(given[name]))
    try:
        return Path(opened).read_text("ascii", errors="ignore")
    finally:
        loader.cleanup_tmp_file(opened)


def _kazoo_zip(*, with_sasl: bool) -> str:
    roots = list(map(_package, ("kazoo", "puresasl") if with_sasl else ("kazoo",)))
    if versions.parse(version := importlib.import_module("kazoo.version").__version__) < _OLDEST_KAZOO:
        raise AnsibleActionFail(f"The controller has kazoo {version}, which is too old. {_INSTALL}")
    return zipped({root.name: root for root in roots})


def _package(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise AnsibleActionFail(f"The controller lacks {name}. {_INSTALL}")
    return Path(spec.origin).parent
