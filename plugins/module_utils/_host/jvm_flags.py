"""A JVM's flags, from each of the places where it looks for them."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Callable, Iterator, Mapping, Sequence

_QUOTED = re.compile(r"""(["'])(.*?)\1""")
_WORD = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|\S)+""")
_COMMENT = re.compile(r"(?<!\S)#.*")


def in_order(argv: Sequence[str], environment: Mapping[str, str], resolve: Callable[[str], Path]) -> Iterator[str]:
    """A later one wins."""
    yield from _words(environment.get("JAVA_TOOL_OPTIONS", ""))
    for argument in (*_words(environment.get("JDK_JAVA_OPTIONS", "")), *argv):
        if argument.startswith("@") and (path := resolve(argument[1:])).is_file():
            yield from _words(_COMMENT.sub("", os.fsdecode(path.read_bytes())))
        else:
            yield argument
    yield from _words(environment.get("_JAVA_OPTIONS", ""))


def _words(text: str) -> list[str]:
    return [_QUOTED.sub(r"\2", word) for word in _WORD.findall(text)]
