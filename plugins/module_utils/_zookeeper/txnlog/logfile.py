"""One open log file, read a record at a time with pread, which survives the file shrinking.

A record is a checksum (8 bytes, the first 4 zero), a length (4), the payload, and the byte ``B``.
"""

from __future__ import annotations

import os
import struct
import zlib
from pathlib import Path

from ..._core.errors import MigrationError
from .records import Transaction, decode

FIRST_RECORD = 16
PREFIX = struct.Struct(">QI")
FRAMING = PREFIX.size + 1
END_MARK = 0x42
# The prefix and the transaction's header: checksum, length, session, cxid, zxid, time and type.
HEAD_SIZE = 44

_MAGIC = b"ZKLG\0\0\0\2"
_READS_BEFORE_DAMAGE = 3


class DamagedLog(MigrationError):
    def __init__(self, path: Path, offset: int, cause: str) -> None:
        super().__init__(f"The transaction log {path} is damaged at offset {offset}: {cause}.")


class LogFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.descriptor = os.open(path, os.O_RDONLY)

    def close(self) -> None:
        os.close(self.descriptor)

    def size(self) -> int:
        return os.fstat(self.descriptor).st_size

    def read(self, offset: int, size: int) -> bytes:
        return os.pread(self.descriptor, size, offset)

    def has_header(self) -> bool:
        header = self.read(0, FIRST_RECORD)
        if not _MAGIC.startswith(header[: len(_MAGIC)].rstrip(b"\0")):
            raise DamagedLog(self.path, 0, "it does not start with ZKLG and format version 2")
        return len(header) == FIRST_RECORD and header.startswith(_MAGIC)

    def claimed_end(self, offset: int) -> int:
        """Where the record at this offset ends, if its length is to be believed."""
        length: int = PREFIX.unpack(self.read(offset, PREFIX.size).ljust(PREFIX.size, b"\0"))[1]
        return offset + FRAMING + length

    def payload_at(self, offset: int) -> bytes | None:
        """The checked payload of a whole record; None for padding, the file's end or a torn record."""
        # A read that overlaps the server's write can see later bytes without earlier ones.
        for _ in range(_READS_BEFORE_DAMAGE):
            prefix = self.read(offset, PREFIX.size)
            if len(prefix) < PREFIX.size:
                return None
            checksum, length = PREFIX.unpack(prefix)
            if checksum >> 32 or length >> 31:
                cause = "no record starts there"
                continue
            mark = self.read(offset + PREFIX.size + length, 1) if length else b""
            if mark in (b"", b"\0"):
                return None
            if mark[0] != END_MARK:
                cause = "the record does not end where its length says"
                continue
            payload = self.read(offset + PREFIX.size, length)
            if zlib.adler32(payload) == checksum:
                return payload
            cause = "the record's checksum is wrong"
        raise DamagedLog(self.path, offset, cause)

    def transaction_at(self, offset: int) -> Transaction:
        payload = self.payload_at(offset)
        if payload is None:
            raise DamagedLog(self.path, offset, "the record is cut short")
        try:
            return decode(payload)
        except ValueError as error:
            raise DamagedLog(self.path, offset, f"the record cannot be decoded, as {error}") from None

    def is_empty(self) -> bool:
        return not self.has_header() or self.payload_at(FIRST_RECORD) is None
