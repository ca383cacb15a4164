"""What may be shown of users' settings. Whatever is not known to be harmless stays on its host."""

from __future__ import annotations

import re
from typing import Iterable, Mapping

from .._core.endpoints import AUTHORIZER_URL, CONNECT

_QUANTITY = re.compile(r"num\..*|.*\.(ms|seconds|minutes|hours|bytes|threads|requests|replicas|factor|enable)")
_NUMBER_OR_SWITCH = re.compile(r"-?\d+|true|false", re.IGNORECASE)


def shown(values: Mapping[str, str | None], keys: Iterable[str]) -> dict[str, str | None]:
    return {key: values.get(key) for key in keys if _is_harmless(key, values.get(key))}


def _is_harmless(key: str, value: str | None) -> bool:
    is_quantity = _QUANTITY.fullmatch(key) and _NUMBER_OR_SWITCH.fullmatch(value or "0")
    return key in (CONNECT, AUTHORIZER_URL) or bool(is_quantity)
