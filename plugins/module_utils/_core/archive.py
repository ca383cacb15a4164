"""Python that travels to a host as text."""

from __future__ import annotations

import base64
import io
import zipfile
from pathlib import Path
from typing import Mapping

# All of module_utils.
LIBRARY = {"zk_migration": Path(__file__).parents[1]}


def zipped(packages: Mapping[str, Path], main: str = "") -> str:
    """Each directory's source under this name, and a program that uses them."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr("__main__.py", main)
        for name, root in packages.items():
            archive.write(root, name)
            for path in (path for path in root.rglob("*.py") if not path.parent.name.startswith("test")):
                archive.write(path, name / path.relative_to(root))
    return base64.b64encode(buffer.getvalue()).decode()
