"""A file in a feed that lets a check or an audit go on after a stop."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from analysis.errors import naming

Entry = TypeVar("Entry")


class Journal(Generic[Entry]):
    """JSON Lines. A line that a kill or a power cut has damaged is only work to do again."""

    def __init__(self, path: Path, kind: type[Entry]) -> None:
        self._path, self._decode = path, msgspec.json.Decoder(kind).decode

    def __iter__(self) -> Iterator[Entry]:
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            for line in file:
                with suppress(msgspec.DecodeError, UnicodeDecodeError):
                    yield self._decode(line)

    def add(self, entry: Entry) -> None:
        with naming(self._path), self._path.open("ab+") as file:
            file.seek(max(file.tell() - 1, 0))
            is_torn = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * is_torn + msgspec.json.encode(entry) + b"\n")

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
