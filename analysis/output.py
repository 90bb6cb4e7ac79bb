"""Tables, CSV and JSON in which a site's text stays text."""

import csv
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from analysis.errors import UsageError, naming

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?[\d.,]+[%x]?|-?")


def printable(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Plain aligned columns, with numbers to the right. Nothing is cut or wrapped."""
    cells = [[_cell(value) for value in row] for row in rows]
    columns = []
    for index, title in enumerate(header):
        column = [row[index] for row in cells]
        align = str.rjust if all(map(_NUMBER.fullmatch, column)) else str.ljust
        width = max(map(len, [title, *column]))
        columns.append([align(text, width) for text in [title, *column]])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:,}" if type(value) is int else printable(str(value))


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """CSV in which no cell is a spreadsheet formula: such text gets a leading apostrophe."""
    writer = csv.writer(stream)
    writer.writerow(header)
    writer.writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )


def _as_text(cell: str) -> str:
    shown = printable(cell)  # the CSV may go to a terminal
    return f"'{shown}" if FORMULA.match(cell) or FORMULA.match(shown) else shown


def write_json(stream: TextIO, value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False), file=stream)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole, and on the disk."""
    if path.exists() and not path.is_file():  # such as /dev/stdout
        with naming(path), path.open("wb") as file:
            yield file
        return
    with _draft_of(path) as draft:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path.resolve())


def require_writable(*paths: Path | None) -> None:
    """Raise now what `replacing` would raise after hours of work."""
    for path in filter(None, paths):
        if path.is_dir():
            raise UsageError(f"{path} is a folder. Name a file.")
        if path.is_file() or not path.exists():
            with _draft_of(path) as draft:
                draft.touch()


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """Its name is always the same, so that the next run clears away what a kill has left."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.resolve().with_name(f".{path.name}.part")
    try:
        with naming(draft):
            yield draft
    except OSError as error:
        if str(error.filename) == str(draft):
            error.filename = path
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
