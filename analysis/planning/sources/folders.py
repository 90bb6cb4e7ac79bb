"""The pages of a folder: all its .html and .htm files."""

import os
from collections.abc import Iterator
from pathlib import Path

from analysis.errors import SitemeasureError
from analysis.planning.sources.source import (
    MAX_PAGE_BYTES,
    TOO_LARGE,
    WHAT_TO_NAME,
    Gap,
    Page,
    Source,
)
from analysis.web.responses import decode_html


def folder_source(folder: Path) -> Source:
    paths = sorted(_html_paths(folder))
    if not paths:
        raise SitemeasureError(f"{folder} holds no feed and no HTML file. {WHAT_TO_NAME}")
    root = folder.resolve()
    return Source(root.name, lambda: (_page(root, path) for path in paths), len(paths), folder=root)


def _html_paths(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder, onerror=_reraise):
        inside = "".join(f"{step}/" for step in Path(parent).relative_to(folder).parts)
        for name in names:
            # macOS keeps a file's metadata in `._NAME` on foreign disks and in archives.
            if name.lower().endswith((".html", ".htm")) and not name.startswith("._"):
                yield inside + name


def _reraise(error: OSError) -> None:
    raise error


def _page(folder: Path, path: str) -> Page | Gap:
    url, file = os.fsencode(path).decode(errors="backslashreplace"), folder / path
    if not file.is_file():
        return Gap(url, "is a broken link or no regular file")
    if file.stat().st_size > MAX_PAGE_BYTES:
        return Gap(url, TOO_LARGE)
    return Page(url, decode_html(file.read_bytes())[1])
