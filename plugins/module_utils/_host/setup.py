"""How a ZooKeeper server on this host is set up, from its config and its JVM's flags."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Callable, Mapping

from .._model import zoo_cfg
from .._model.facts import Setup
from .._model.properties import ENCODING, is_true, whole_number
from . import files
from .processes import Process

_DEFAULT_MAX_BUFFER = 0xFFFFF
# For a config in each place, where its package keeps the jar. A tarball has it beside the config's directory.
_PACKAGED_JARS = {
    "/etc/zookeeper": "usr/share/java",
    "/etc/kafka": "usr/share/java/kafka",
    "/opt/confluent/etc": "opt/confluent/*/share/java/kafka",
}


def settings_in(config: Path, resolve: Callable[[str], Path]) -> dict[str, str]:
    """With those of the dynamic config file that it names."""
    settings = files.read_properties(config).values
    dynamic = settings.get("dynamicConfigFile")
    return {**settings, **files.read_properties(resolve(dynamic)).values} if dynamic else settings


def read(settings: Mapping[str, str], process: Process | None, *, side: str) -> Setup:
    """`side` is its part in a quorum's SASL: "server" for the source, and "learner" for a dest."""
    has_sasl = is_true(settings, "quorum.auth.enableSasl") and is_true(settings, f"quorum.auth.{side}RequireSasl")
    max_buffer = process and process.system_property("jute.maxbuffer")
    return Setup(
        quorum_tls=is_true(settings, "sslQuorum"),
        takes_both=is_true(settings, "portUnification"),
        knows_quorum_sasl=is_true(settings, "quorum.auth.enableSasl"),
        quorum_sasl=("kerberos" if _is_kerberos(settings, process, side) else "digest") if has_sasl else None,
        max_buffer=_decoded(max_buffer or "") if process else None,
        extended_types=is_on(settings, process, "extendedTypesEnabled") if process else None,
        # The key of that name in zoo.cfg does not reach the code that reads the server lines.
        multi_address=is_on({}, process, "multiAddress.enabled") if process else None,
        tick_ms=zoo_cfg.tick_ms(settings),
        sync_limit=whole_number(settings, "syncLimit", zoo_cfg.DEFAULT_SYNC_LIMIT),
    )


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


def installed_version(config: Path) -> str | None:
    """For a stopped server: the version of the one jar in its layout's place."""
    home = config.resolve().parent.parent
    packaged = [place for prefix, place in _PACKAGED_JARS.items() if Path(prefix) in config.parents]
    jars = [*home.glob("lib*/zookeeper-*.jar"), *(j for p in packaged for j in Path("/").glob(f"{p}/zookeeper-*.jar"))]
    found = {match[1] for jar in jars if (match := re.match(r"zookeeper-(\d+\.\d+\.\d+)", jar.name))}
    return found.pop() if len(found) == 1 else None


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
