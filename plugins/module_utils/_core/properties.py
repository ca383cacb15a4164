"""Java properties files: read as ``Properties.load`` reads them, edited a line at a time."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Iterable, Iterator, Mapping

from .errors import MigrationError

ENCODING = "latin-1"

_BLANK = " \t\f"
_TRIMMED = "".join(map(chr, range(ord(" ") + 1)))  # by String.trim
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_PAIR = re.compile(r"((?:\\.|[^\\=: \t\f])*)([ \t\f]*[=:]?[ \t\f]*)(.*)", re.DOTALL)
_ESCAPE = re.compile(r"\\(u.{0,4}|.)", re.DOTALL)
_CONTROL = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}


@dataclass(frozen=True)
class _Entry:
    """One logical line. Comments and blank lines have no key."""

    text: str
    key: str | None = None
    value: str = ""
    separator: str = "="


@dataclass(frozen=True)
class Properties:
    """A file's content. Edits return a new one in which every other line is as it was."""

    _entries: tuple[_Entry, ...]

    @classmethod
    def parse(cls, content: bytes) -> Properties:
        if b"\0" in content or re.match(rb"\xef\xbb\xbf\s*[^\s#!]", content):
            raise MigrationError("it is UTF-16 or has a byte order mark, which Java misreads. Save it as plain text.")
        return cls(tuple(_entries(content.decode(ENCODING))))

    def __bytes__(self) -> bytes:
        return self._text().encode(ENCODING)

    @property
    def values(self) -> dict[str, str]:
        """The settings in force: the last of a repeated key, trimmed as ZooKeeper and Kafka trim it."""
        return {entry.key: entry.value for entry in self._entries if entry.key is not None}

    def edited(self, settings: Mapping[str, str | None]) -> Properties:
        """Give each key its value where it stands, or at the end. ``None`` removes the key."""
        entries = [entry for entry in self._entries if entry.key is None or settings.get(entry.key, "") is not None]
        in_force = {entry.key: index for index, entry in enumerate(entries)}
        newline = "\r\n" if "\r\n" in self._text() else "\n"
        added = ""
        for key, value in settings.items():
            if value is None:
                continue
            if key not in in_force:
                added += format_line(key, value) + newline
            elif (old := entries[in_force[key]]).value != value:
                ending = old.text[len(old.text.rstrip("\r\n")) :]
                entries[in_force[key]] = _Entry(format_line(key, value, old.separator) + ending)
        text = "".join(entry.text for entry in entries)
        if added and entries:
            text += _closing(entries[-1], newline)
        return Properties(tuple(_entries(text + added)))

    def reverted(self, original: Properties, keys: Iterable[str]) -> Properties:
        """Give the keys their original values; and the file its original bytes, if nothing else changed."""
        before = original.values
        reverted = self.edited({key: before.get(key) for key in keys})
        untouched = reverted.values == before and reverted._remarks() == original._remarks()
        return original if untouched else reverted

    def _text(self) -> str:
        return "".join(entry.text for entry in self._entries)

    def _remarks(self) -> list[str]:
        return [entry.text.strip() for entry in self._entries if entry.key is None and entry.text.strip()]


def whole_number(settings: Mapping[str, str], key: str, default: int) -> int:
    try:
        return int(settings.get(key, default))
    except ValueError:
        raise MigrationError(
            f"{key} is {settings[key]!r} in its config. Write a whole number, with no quotes or comment."
        ) from None


def is_true(settings: Mapping[str, str], key: str) -> bool:
    return settings.get(key, "").lower() == "true"


def format_line(key: str, value: str, separator: str = "=") -> str:
    """One setting, escaped so that Java reads back exactly this key and value."""
    escaped_key = re.sub(r"[ =:#!]", r"\\\g<0>", _escape(key))
    return escaped_key + separator + re.sub(r"^[ =:]", r"\\\g<0>", _escape(value))


def _entries(text: str) -> Iterator[_Entry]:
    lines = iter(_LINE.findall(text))
    for raw in lines:
        logical = raw.lstrip(_BLANK).rstrip("\r\n")
        # A backslash alone continues nothing: the next line may still be a comment.
        if logical in ("", "\\") or logical[0] in "#!":
            yield _Entry(raw)
            continue
        while _continues(logical):
            following = next(lines, "")
            raw += following
            logical = logical[:-1] + following.lstrip(_BLANK).rstrip("\r\n")
        key, separator, value = _PAIR.findall(logical)[0]
        yield _Entry(raw, _unescape(key), _unescape(value).strip(_TRIMMED), separator or "=")


def _continues(line: str) -> bool:
    return (len(line) - len(line.rstrip("\\"))) % 2 == 1


def _closing(last: _Entry, newline: str) -> str:
    """What must follow a file's last line so that a line added after it stands alone."""
    line = _LINE.findall(last.text)[-1]
    body = line.rstrip("\r\n")
    ending = line[len(body) :]
    # The blank line ends as this one does, since LF after a lone CR would be one line break.
    blank_line = (ending or newline) if last.key is not None and _continues(body) else ""
    return blank_line if ending else newline + blank_line


def _unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1]
        if not code.startswith("u"):
            return _CONTROL.get(code, code)
        if not re.fullmatch(r"u[0-9a-fA-F]{4}", code):
            raise MigrationError("it has a \\u without four hex digits, which Java refuses. Write \\\\u.")
        return chr(int(code[1:], 16))

    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _escape(text: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        return "\\u" + match[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u")

    return re.sub(r"[^ -~]", escaped, text.replace("\\", "\\\\"))
