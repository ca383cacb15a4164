"""A JVM's flags, from its command line, its environment and its argument files."""

from __future__ import annotations

import re
from typing import Callable, Iterator, Mapping, Sequence

_QUOTED = re.compile(r"""(["'])(.*?)\1""")
_WORD = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|\S)+""")
_COMMENT = re.compile(r"(?<!\S)#.*")


def in_order(argv: Sequence[str], environment: Mapping[str, str], read: Callable[[str], str]) -> Iterator[str]:
    """A later one wins."""
    yield from _words(environment.get("JAVA_TOOL_OPTIONS", ""))
    for argument in (*_words(environment.get("JDK_JAVA_OPTIONS", "")), *argv):
        if argument.startswith("@"):
            yield from _words(_COMMENT.sub("", read(argument[1:])))
        else:
            yield argument
    yield from _words(environment.get("_JAVA_OPTIONS", ""))


def _words(text: str) -> list[str]:
    return [_QUOTED.sub(r"\2", word) for word in _WORD.findall(text)]
