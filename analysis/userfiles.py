"""Files that people write by hand or save from a spreadsheet."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, takewhile
from pathlib import Path
from typing import NamedTuple

from analysis.errors import UsageError
from analysis.output import counted

MAX_BYTES = 64 * 2**20

_SPREADSHEET_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_UNDECODED = "\ufffd"
_ADDRESS = re.compile(
    r"(?!n/a$)(?:"
    r"(?:[a-z]+://|/)[^\s\"]+|/"  # a URL, or a path from the root
    r"|(?:(?:[\w-]+\.)+[^\W\d][\w-]+\.?|(?:\d+\.){3}\d+|localhost|[\w-]+(?=:\d))"  # a host,
    r"(?::\d+)?(?:[/?][^\s\"]*)?"  # with its port and path
    r"|[\d.-]*[^\W\d][\w.-]*/[^\s\"]*|(?!#\s)[^\t;,\"]+\.html?"  # a relative path
    r"|[\w.-]+\?[^\s\"]+)",  # or a relative query
    re.IGNORECASE,
)
# One word with a letter, and with punctuation inside it: `alpha,test` or `http//alpha`.
_MISTYPED = re.compile(r"(?=\S*[^\W\d])(?=\S+[.,;:/@]\S)\S+")
_PLACEHOLDER = re.compile(
    r"\W*|\(.*\)|#?n[/.]?a\.?|none|null|unknown|tb[ad]|(?:grand )?totals?", re.IGNORECASE
)
_HEADING = re.compile(
    r"(?:\w+ ){0,2}(?:web)?(?:url|address|site|domain|host|page|path|link)s?:?|page path.*",
    re.IGNORECASE,
)
_REMARK = re.compile(r"(?<=\S)\s+#(?:\s.*)?$")
_SITEMAP = re.compile(r"\s*<(?:\?xml|urlset|sitemapindex)\b")
_ROWS_NAMED = 10


class SkippedRow(NamedTuple):
    line: int
    text: str  # shortened, and without a password


@dataclass(frozen=True)
class AddressList:
    path: Path
    addresses: list[str]  # URLs, host names or page paths, in order and each once
    skipped: list[SkippedRow]  # every other row, except headings, comments and empty rows

    @property
    def notes(self) -> list[str]:
        """What the user must be told: a line that names the skipped rows, if there are any."""
        if not self.skipped:
            return []
        rows = [f"line {row.line} ({row.text})" for row in self.skipped[:_ROWS_NAMED]]
        if more := self.skipped[_ROWS_NAMED:]:
            rows.append(f"and {len(more):,} more up to line {more[-1].line}")
        return [f"Skipped {counted(len(self.skipped), 'row')} of {self.path}: {', '.join(rows)}."]


class _Row(NamedTuple):
    line: int
    cells: list[str]
    address_columns: tuple[int, ...] = ()

    @classmethod
    def of(cls, line: int, cells: list[str]) -> "_Row":
        return cls(line, cells, tuple(compress(range(len(cells)), map(_ADDRESS.fullmatch, cells))))

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_text(path: Path) -> str:
    """UTF-8 or UTF-16. Other bytes become U+FFFD, which does no harm in a column not read."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if content.startswith(_SPREADSHEET_SIGNATURES):
        raise UsageError(f"{path} is a spreadsheet or an archive. Save the list as CSV.")
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB. Split it.")
    text = content.decode(json.detect_encoding(content), "replace")
    if "\0" in text:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8 text or CSV.")
    return re.sub(r"\r\n?", "\n", text)


def read_list(path: Path, *, heading: str = "url") -> AddressList:
    """The addresses in a list, a table or a sitemap.

    A row is read, or is named as skipped, or is an error. Of several columns with addresses, the
    one whose heading matches the pattern `heading` is read.
    """
    rows = _rows(path)
    if len(rows) == 1 and len(rows[0].address_columns) == sum(map(bool, rows[0].cells)):
        rows = [_Row.of(rows[0].line, [cell]) for cell in rows[0].cells if cell]  # all on one line
    first = next((at for at, row in enumerate(rows) if row.address_columns), len(rows))
    header = rows[first - 1] if first else _Row(0, [])
    column = _address_column(path, header, rows[first:], heading)
    title = header.cell(column).lower()
    is_headed = bool(_HEADING.fullmatch(title) or re.fullmatch(heading, title))
    addresses: dict[str, None] = {}
    skipped = []
    for at, row in enumerate(rows):
        cell, columns = row.cell(column), row.address_columns
        if column in columns and _UNDECODED not in cell:
            addresses[cell] = None
            if not is_headed:  # nothing says that a second address in the row is not meant too
                others = (row.cells[other] for other in columns if other != column)
                skipped += [SkippedRow(row.line, quoted(other)) for other in others]
        elif not (is_headed and row is header) and not _is_heading_or_comment(row, column):
            _refuse_if_mistyped(path, row, cell, among_addresses=at > first)
            skipped.append(SkippedRow(row.line, quoted(", ".join(filter(None, row.cells)))))
    if not addresses:
        raise UsageError(f"{path} lists no address. Write one a line, such as example.org.")
    return AddressList(path, list(addresses), skipped)


def quoted(text: str) -> str:
    """What a user wrote, for a message: short, and without `user:password@` or a query's values."""
    before, at_sign, host = text.rpartition("@")
    if at_sign:
        scheme = re.match(r"\w+://", before)
        text = f"{scheme[0] if scheme else ''}...@{host}"
    text = re.sub(r"(?i)((?:token|key|secret|pass|auth|sig)\w*=)[^&\s]+", r"\1...", text[:500])
    return text if len(text) <= 100 else f"{text[:100]}..."


def _rows(path: Path) -> list[_Row]:
    """A URL may hold commas, so lines are split only where something else shows a table."""
    text = read_text(path)
    if _SITEMAP.match(text):
        return _sitemap_rows(path, text)
    lines = text.split("\n")
    whole = [
        _Row.of(number, [cell])
        for number, line in enumerate(lines, 1)
        if (cell := _clean(line).strip("\"'"))
    ]
    tables: dict[str, list[_Row]] = {}
    for delimiter in filter(text.__contains__, "\t;,|"):
        holding = [row for row in whole if delimiter in row.cells[0]]
        is_table = path.suffix.lower() in {".csv", ".tsv"} or not all(
            row.address_columns for row in holding
        )
        is_spaced = any(f"{delimiter} " in f"{row.cells[0]} " for row in holding)
        try:
            rows = list(_split(path, lines, delimiter)) if is_table or is_spaced else []
        except UsageError:
            if not tables:
                raise
            continue
        widths = {len(row.cells) for row in rows if row.address_columns}
        if max(widths, default=1) > 1 and (min(widths) > 1 or is_spaced):
            tables[delimiter] = rows
    if not tables:
        return whole
    delimiter = max(tables, key=lambda each: (*_regularity(tables[each]), f"{each} " not in text))
    _refuse_open_quotes(path, tables[delimiter], delimiter)
    return tables[delimiter]


def _regularity(rows: list[_Row]) -> tuple[bool, int]:
    """Whether a table has a heading for its addresses, and how many of its rows are equally wide.

    This tells its delimiter from one that stands in its cells, as in `text/html; charset=utf-8`.
    """
    above = takewhile(lambda row: not row.address_columns, rows)
    is_headed = any(
        _HEADING.fullmatch(cell) for row in above if row.cells[1:] for cell in row.cells
    )
    return is_headed, max(Counter(len(row.cells) for row in rows if row.cells[1:]).values())


def _sitemap_rows(path: Path, text: str) -> list[_Row]:
    from analysis.web.responses import BadResponse
    from analysis.web.sitemaps import parse_sitemap

    try:
        entries, sitemaps = parse_sitemap(text.encode("utf-8-sig"))
    except BadResponse:
        raise UsageError(f"{path} is XML, but no sitemap. Save the list as text or CSV.") from None
    if sitemaps:
        raise UsageError(f"{path} only names other sitemaps. Give one of those.")
    return [_Row.of(number, [url]) for number, url in enumerate(entries, 1)]


def _split(path: Path, lines: list[str], delimiter: str) -> Iterator[_Row]:
    ended_lines = (f"{line}\n" for line in lines)
    reader, line = csv.reader(ended_lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any(cells := list(map(_clean, cells))):
                yield _Row.of(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {line}: {error}. Write one address a line.") from None


def _clean(cell: str) -> str:
    return _REMARK.sub("", cell.strip()) if "#" in cell else cell.strip()


def _refuse_open_quotes(path: Path, rows: list[_Row], delimiter: str) -> None:
    """A stray quote makes one cell of the rows below it."""
    for row in rows:
        for line in (line for cell in row.cells for line in cell.split("\n")[1:]):
            if delimiter in line and _Row.of(0, line.split(delimiter)).address_columns:
                raise UsageError(f"{path}, line {row.line}: a quote is not closed. Close it.")


def _address_column(path: Path, header: _Row, rows: list[_Row], heading: str) -> int:
    counts = Counter(column for row in rows for column in row.address_columns)
    most = max(counts.values(), default=0)
    headed = [column for column in sorted(counts) if _HEADING.fullmatch(header.cell(column))]
    best = (
        [column for column in sorted(counts) if re.fullmatch(heading, header.cell(column).lower())]
        or [column for column in headed if 2 * counts[column] > most]
        or [column for column in sorted(counts) if 2 * counts[column] > most]
    )
    if len(best) > 1:
        places = " and ".join(str(column + 1) for column in best)
        raise UsageError(f"{path} has addresses in columns {places}. Head just one of them url.")
    return best[0] if best else 0


def _is_heading_or_comment(row: _Row, column: int) -> bool:
    if row.address_columns:
        return False
    is_comment = re.match(r"#(?!N/A)|sep=", row.cells[0])
    return bool(is_comment or any(map(_HEADING.fullmatch, re.split("[,;]", row.cell(column)))))


def _refuse_if_mistyped(path: Path, row: _Row, cell: str, *, among_addresses: bool) -> None:
    """Titles stand above a list, and a table may hold totals or a second table."""
    if _PLACEHOLDER.fullmatch(cell):
        return
    is_address = _MISTYPED.fullmatch(cell) or _ADDRESS.fullmatch(cell)
    if is_address or (among_addresses and len(row.cells) == 1 and len(cell.split()) == 1):
        place = f"{path}, line {row.line}"
        if _UNDECODED in cell:
            raise UsageError(f"{place} is not UTF-8 text. Save the file as UTF-8 text or CSV.")
        raise UsageError(f"{place}: {quoted(cell)} is no address. Correct it.")
