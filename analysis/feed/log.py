"""The log's file: JSON Lines, with each line as a gzip member of its own.

So a crawl can append to the file, and cut it after any line. A log that is not compressed, as in
format 1 or after `gunzip`, is read and continued as it is.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec
from isal import isal_zlib

from analysis.errors import RECRAWL, SitemeasureError
from analysis.feed.records import Record

LOG_NAME = "log.jsonl.gz"
_PLAIN_NAME = "log.jsonl"
_GZIP = 31
_CHUNK_BYTES = 2**14

_encode = msgspec.json.Encoder().encode


def log_path(feed: Path) -> Path:
    is_plain = (feed / _PLAIN_NAME).is_file() and not (feed / LOG_NAME).exists()
    return feed / (_PLAIN_NAME if is_plain else LOG_NAME)


def log_entry(record: Record, log: Path) -> bytes:
    line = _encode(record) + b"\n"
    return line if log.name == _PLAIN_NAME else isal_zlib.compress(line, level=1, wbits=_GZIP)


def read_log(log: Path, limit: int) -> Iterator[tuple[Record, int]]:
    """Each whole record within the first `limit` bytes, and the offset at which it ends."""
    decode, number = msgspec.json.Decoder(Record).decode, 1
    with log.open("rb", buffering=2**20) as file:
        try:
            for line, end in _plain_lines(file) if log.name == _PLAIN_NAME else _members(file):
                if end > limit:  # a running crawl has added it since
                    return
                yield decode(line), end
                number += 1
        except (msgspec.DecodeError, UnicodeDecodeError, isal_zlib.error) as error:  # type: ignore[misc]
            raise SitemeasureError(
                f"{log} is damaged at line {number} ({error}). {RECRAWL}"
            ) from None


# Both end at a torn tail, and at zeros: a block that never reached the disk.


def _plain_lines(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    end = 0
    for line in file:
        if not line.endswith(b"\n") or b"\0" in line:
            return
        yield line, (end := end + len(line))


def _members(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    start, unread = 0, b""
    while True:
        member, parts = isal_zlib.decompressobj(_GZIP), []
        while not member.eof:
            if not (chunk := unread or file.read(_CHUNK_BYTES)):
                return
            try:
                parts.append(member.decompress(chunk))
            except isal_zlib.error:  # type: ignore[misc]
                if _has_lost_block(file, start):
                    return
                raise
            unread = member.unused_data
        yield b"".join(parts), (start := file.tell() - len(unread))


def _has_lost_block(file: BinaryIO, start: int) -> bool:
    """Whether zeros lie between `start` and just past what has been read."""
    length = file.tell() - start + _CHUNK_BYTES
    file.seek(start)
    content = file.read(length)
    return bytes(16) in content or content.endswith(bytes(3))
