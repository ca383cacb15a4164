"""Python that travels to a host with a call, so that nothing need be installed there."""

from __future__ import annotations

import base64
import importlib.util
import io
import zipfile
from pathlib import Path
from typing import Iterable

from ansible.errors import AnsibleActionFail

from ..module_utils._model import versions

_INSTALL = "Run, in Ansible's Python: pip install 'kazoo[sasl]>=2.11'"
_OLDEST_KAZOO = (2, 11)


def check_kazoo() -> None:
    package("kazoo")
    version = importlib.import_module("kazoo.version").__version__
    if versions.parse(version) < _OLDEST_KAZOO:
        raise AnsibleActionFail(f"The controller has kazoo {version}, which is too old. {_INSTALL}")


def package(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise AnsibleActionFail(f"The controller lacks {name}. {_INSTALL}")
    return Path(spec.origin).parent


def kazoo_zip(*, with_sasl: bool) -> str:
    """The controller's kazoo, as the module option of that name."""
    check_kazoo()
    return zipped(
        (str(path.relative_to(root.parent)), path.read_bytes())
        for root in map(package, ("kazoo", "puresasl") if with_sasl else ("kazoo",))
        for path in root.rglob("*.py")
        if not path.parent.name.startswith("test")
    )


def zipped(members: Iterable[tuple[str, bytes]]) -> str:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return base64.b64encode(buffer.getvalue()).decode()
