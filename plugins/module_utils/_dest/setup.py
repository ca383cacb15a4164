"""How a ZooKeeper server on this host is set up, from its config and its JVM's flags."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Callable, Mapping

from .._core.facts import Facts
from .._core.properties import ENCODING, is_true, whole_number
from .._host import files
from .._host.processes import Process
from . import zoo_cfg

_DEFAULT_MAX_BUFFER = 0xFFFFF


def settings_in(config: Path, resolve: Callable[[str], Path]) -> dict[str, str]:
    """With those of the dynamic config file that it names."""
    settings = files.read_properties(config).values
    dynamic = settings.get("dynamicConfigFile")
    return {**settings, **files.read_properties(resolve(dynamic)).values} if dynamic else settings


class Setup(Facts):
    """What an observer must have in common with its source. None where only a running server can tell."""

    def __init__(self, settings: Mapping[str, str], process: Process | None, *, side: str) -> None:
        """`side` is its part in a quorum's SASL: "server" for the source, and "learner" for a dest."""
        self.quorum_tls = is_true(settings, "sslQuorum")
        self.takes_both = is_true(settings, "portUnification")  # with and without TLS
        self.knows_quorum_sasl = is_true(settings, "quorum.auth.enableSasl")
        has_sasl = self.knows_quorum_sasl and is_true(settings, f"quorum.auth.{side}RequireSasl")
        self.quorum_sasl = ("kerberos" if _is_kerberos(settings, process, side) else "digest") if has_sasl else None
        self.max_buffer = _decoded(process.system_property("jute.maxbuffer") or "") if process else None
        self.extended_types = is_on(settings, process, "extendedTypesEnabled") if process else None
        # The key of that name in zoo.cfg does not reach the code that reads the server lines.
        self.multi_address = is_on({}, process, "multiAddress.enabled") if process else None
        self.tick_ms = zoo_cfg.tick_ms(settings)
        self.sync_limit = whole_number(settings, "syncLimit", zoo_cfg.DEFAULT_SYNC_LIMIT)


def option(settings: Mapping[str, str], process: Process | None, key: str) -> str:
    """ZooKeeper makes a system property of each key that it does not know, which then beats a flag."""
    return settings.get(key, process and process.system_property(f"zookeeper.{key}")) or ""


def is_on(settings: Mapping[str, str], process: Process | None, key: str) -> bool:
    return option(settings, process, key).lower() == "true"


def heap_bytes(process: Process) -> int | None:
    flags = process.jvm_flags()
    limits = re.findall(r"\0-(?:Xmx|XX:MaxHeapSize=)(\d+)([kmgt]?)\b", "\0".join(["", *flags]), re.IGNORECASE)
    if limits:
        number, unit = limits[-1]
        return int(number) << 10 * " kmgt".index(unit.lower() or " ")
    is_default = not any("RAM" in flag for flag in flags)
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4 if is_default else None


def _is_kerberos(settings: Mapping[str, str], process: Process | None, side: str) -> bool:
    jaas = process and process.system_property("java.security.auth.login.config")
    if not process or not jaas:
        return "quorum.auth.kerberos.servicePrincipal" in settings
    section = settings.get(f"quorum.auth.{side}.saslLoginContext", f"Quorum{side.title()}")
    text = process.resolve(re.sub("^=?(file:)?", "", jaas)).read_text(ENCODING)
    code = re.sub(r"(?ms)^\s*/\*.*?\*/|^\s*//[^\n]*", "", text)
    return bool(re.search(rf"\b{re.escape(section)}\s*{{[^}}]*Krb5LoginModule", code))


def _decoded(size: str) -> int:
    """As Integer.getInteger reads it, which passes over a value such as 4M."""
    if re.fullmatch(r"0[xX][0-9a-fA-F]+|[1-9]\d*", size):
        return int(size, 0)
    return _DEFAULT_MAX_BUFFER
